"""A server on loopback with a new home, for the benchmarks of the web app."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.support.site import Site
from tests.support.studies import FormRater, as_csv

WORDS = "the film ending was slow but I liked how her score and camera work made every scene feel strange again".split()  # noqa: SIM905


@contextmanager
def new_site() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder) / "site") as site:
        yield site
        site.log.unlink(missing_ok=True)


def sentence(generator: random.Random, words: int) -> str:
    return " ".join(generator.choices(WORDS, k=words)).capitalize() + "."


def open_study(site: Any, name: str, pairs: int, raters: int = 1) -> list[str]:
    """Six turns of 18 words, and replies of 15. Returns the raters' links."""
    generator = random.Random(0)
    rows = (
        [
            n,
            "\n".join(f"{who}: {sentence(generator, 18)}" for who in ("Ann", "Bob", "Cy") * 2),
            sentence(generator, 15),
            sentence(generator, 15),
        ]
        for n in range(pairs)
    )
    (site.folder / "outputs.csv").write_text(as_csv([["id", "context", "first", "second"], *rows]))
    site.run("study", "create", name, "--from", "outputs.csv")
    return [line.split()[-1] for line in site.run("study", "invite", name, *map(str, range(raters))).splitlines()]


def submit(rater: FormRater) -> None:
    """One request, as the page's script sends it."""
    response = rater.client.post(rater.base, data=rater.form(), headers={"X-Fragment": "1"}, timeout=60)
    assert response.headers["X-Saved"] == "yes"
    rater.html = response.text
