"""The results of a ratings file, with any judges' files beside it."""

from collections.abc import Sequence
from dataclasses import replace

from evaluation.importing.batch import Batch
from evaluation.importing.choices import Choices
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
    ratings, design = ratings_from(reading, primary, choices, by if by or judges else None)
    pairs = {Unit(one.dialogue, one.item, *sorted((one.system_a, one.system_b))) for one in ratings} if judges else ()
    known = {unit for pair in pairs for unit in (pair, *pair.outputs)}
    panel: dict[str, Panelist] = {}
    for file in judges:
        found, notes = read_judges(file, choices, design, known)
        design = replace(design, file_notes=(*design.file_notes, *notes))
        for judge in found:
            if panel.setdefault(judge.name, judge) is not judge:
                raise InputError(f"Two files have a judge named {judge.name!r}. Join them, or rename one.")
    return analyze(ratings, design, by, list(panel.values()), epsilon)
