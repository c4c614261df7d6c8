"""The results of a ratings file, with any judges' files beside it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from evaluation.importing.batch import Batch
from evaluation.importing.choices import Choices
from evaluation.importing.doubts import Answer, Unsure
from evaluation.importing.judges.matching import Units
from evaluation.importing.judges.read import read_judges
from evaluation.importing.ratings.read import ratings_from
from evaluation.importing.ratings.understand import one_file
from evaluation.importing.reading import Reading
from evaluation.stats.alt_test import FOR_EXPERTS, checked_epsilon
from evaluation.stats.analysis import Results, analyze
from evaluation.stats.verdicts import Panelist, Unit
from groundhog_common.errors import InputError
from groundhog_common.files import File


def ratings_and_judges(given: Sequence[File]) -> list[File]:
    """Unpacked, in the same order, and each under a name of its own, which is how an option tells them apart."""
    files: list[File] = []
    for file in (one_file(Batch.of([one])) for one in given):
        is_taken = file.name in [other.name for other in files]
        files.append(replace(file, name=f"judge-{len(files)}/{file.name}") if is_taken else file)
    return files


def file_results(
    reading: Reading,
    choices: Choices,
    primary: str = "",
    by: Sequence[str] = (),
    judges: Sequence[File] = (),
    epsilon: float | None = None,
) -> Results:
    by, epsilon = list(dict.fromkeys(by)), FOR_EXPERTS if epsilon is None else checked_epsilon(epsilon)
    with asking_about(reading.sheet.name if judges else ""):
        ratings, design = ratings_from(reading, primary, choices, by if by or judges else None)
    if not judges:
        return analyze(ratings, design, by)
    rated = set(map(Unit.of, ratings))
    units, raters = Units(rated, {unit[:2] for unit in rated}), {one.rater for one in ratings}
    panel: dict[str, Panelist] = {}
    for file in judges:
        with asking_about(file.name):
            found, notes = read_judges(file, choices, design, units, raters)
        design = replace(design, file_notes=(*design.file_notes, *notes))
        if twice := sorted(panel.keys() & found.keys()):
            raise InputError(f"Two files have a judge named {twice[0]!r}. Join them, or rename one.")
        panel |= {name: Panelist.of(name, verdicts) for name, verdicts in found.items()}
    return analyze(ratings, design, by, list(panel.values()), epsilon)


@contextmanager
def asking_about(file: str) -> Iterator[None]:
    """The answer to a question about one file must not apply to another, where a 1 may mean the other side."""

    def for_this_file(answer: Answer) -> Answer:
        return answer._replace(settings=tuple(one._replace(file=one.file or file) for one in answer.settings))

    try:
        yield
    except Unsure as unsure:
        raise Unsure(one._replace(answers=list(map(for_this_file, one.answers))) for one in unsure.doubts) from None
