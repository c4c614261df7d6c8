"""A long change's progress on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from evaluation.collecting import changes
from evaluation.models import Change


@contextmanager
def bar() -> Iterator[Callable[[Change], None]]:
    with tqdm(total=100, delay=1, disable=None, leave=False, bar_format="{desc}: {percentage:3.0f}%|{bar}|") as shown:

        def report(change: Change) -> None:
            shown.desc = change.title
            shown.update(100 * change.share_done - shown.n)

        yield report


def finish(study: int) -> None:
    with bar() as report:
        changes.work(study, report=report)
