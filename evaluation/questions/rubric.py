"""What raters are asked. The preference is always asked; the scales are the study's choice."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from django.utils.text import slugify

from evaluation.stats.records import Scale
from groundhog_common.errors import InputError

MOST_CRITERIA = 10
RESERVED = ("system", "response", "preference")


@dataclass(frozen=True)
class Criterion:
    name: str
    definition: str
    labels: tuple[str, ...]
    first: int = 0

    @cached_property
    def key(self) -> str:
        """Its name in form fields, exports and JSON."""
        return "_".join(slugify(self.name.casefold().replace("_", " "), allow_unicode=True).split("-"))

    @property
    def points(self) -> list[tuple[int, str]]:
        return list(enumerate(self.labels, self.first))

    @property
    def scale(self) -> Scale:
        return Scale(self.key, self.name, len(self.labels) - 1)


@dataclass(frozen=True)
class Rubric:
    instructions: str
    criteria: tuple[Criterion, ...]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Rubric":
        criteria = (Criterion(**entry | {"labels": tuple(entry["labels"])}) for entry in fields["criteria"])
        return cls(fields["instructions"], tuple(criteria))

    def as_dict(self) -> dict[str, Any]:
        criteria = [asdict(criterion) | {"labels": list(criterion.labels)} for criterion in self.criteria]
        return {"instructions": self.instructions, "criteria": criteria}

    def check(self) -> None:
        if len(self.criteria) > MOST_CRITERIA:
            raise InputError(f"A rubric may have up to {MOST_CRITERIA} criteria.")
        keys = [criterion.key for criterion in self.criteria]
        for criterion in self.criteria:
            if not criterion.key or criterion.key in RESERVED:
                raise InputError(f"A criterion cannot be named {criterion.name!r}. Choose another name.")
            if keys.count(criterion.key) > 1:
                raise InputError(f"Two criteria are named {criterion.name!r}, or nearly so.")
            if criterion.first not in (0, 1) or not 2 <= len(criterion.labels) <= 10 - criterion.first:
                raise InputError(
                    f"{criterion.name} needs two or more points, from 0 or 1 up to at most 9, so that each has a key."
                )


LABELS = ("Poor", "Fair", "Good")
PAPER_RUBRIC = Rubric(
    "Read the conversation, then the two replies to the marked turn. Judge each reply on its own, then choose the one "
    "that continues the conversation better, or call them equal.",
    (
        Criterion("Coherence", "Does the reply hold together in itself?", LABELS),
        Criterion("Meaningfulness", "Does it say something of substance, given the context?", LABELS),
        Criterion("Consistency", "Does it connect to the turn it answers, and follow the dialogue's course?", LABELS),
    ),
)


def paper_rubric() -> dict[str, Any]:
    return PAPER_RUBRIC.as_dict()
