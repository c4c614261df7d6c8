"""A number for an output: a point on a scale, or a place on a slider."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from evaluation.questions.base import BOTH, NOT_APPLICABLE, Answer, FormValues, Label, MayNotApply, Unanswered
from evaluation.stats.design import Measure

MOST_POINTS = 21
End = Annotated[int, Field(ge=-1000, le=1000)]


class Number(MayNotApply):
    """An answer is a whole number from `first` to `last`."""

    type: Literal["scale", "slider"]
    first: End
    last: End
    labels: Annotated[tuple[Label, ...], Field(max_length=MOST_POINTS)] = ()

    @model_validator(mode="after")
    def check_range(self) -> "Number":
        if self.last <= self.first:
            raise ValueError("it needs two or more points, the lowest first")
        return self

    @property
    def span(self) -> int:
        return self.last - self.first

    def point(self, text: str) -> int:
        try:
            point = int(text)
        except ValueError as error:
            raise Unanswered from error
        if not self.first <= point <= self.last:
            raise Unanswered
        return point

    def label_of(self, point: int) -> str:
        """Two labels are those of the ends."""
        if len(self.labels) == self.span + 1:
            return self.labels[point - self.first]
        return dict(zip((self.first, self.last), self.labels, strict=False)).get(point, "")

    def words_for(self, answer: Answer) -> str:
        return f"{answer} {self.label_of(answer)}".strip()

    def summary(self) -> str:
        return self.or_not_applicable(f"{self.first} to {self.last}")

    def example(self, number: int) -> int:
        return self.last if number % 2 else self.first

    def measure(self) -> Measure:
        return Measure(self.key, self.name, self.type, self.span, self.first, asked_once=self.about == BOTH)


class Scale(Number):
    type: Literal["scale"] = "scale"

    @model_validator(mode="before")
    @classmethod
    def with_a_range(cls, fields: Any) -> Any:
        """Without `last`, there is a point for each label."""
        if not isinstance(fields, dict):
            return fields
        first, labels = fields.get("first", 0), fields.get("labels")
        if "last" not in fields and isinstance(first, int) and isinstance(labels, list | tuple):
            return fields | {"first": first, "last": first + len(labels) - 1}
        return fields | {"first": first}

    @model_validator(mode="after")
    def check_points(self) -> "Scale":
        if self.span >= MOST_POINTS:
            raise ValueError(f"a scale has up to {MOST_POINTS} points. For more, use a slider")
        if len(self.labels) not in (0, 2, self.span + 1):
            raise ValueError(f"give a label for each of the {self.span + 1} points, for the two ends, or for none")
        return self

    @property
    def points(self) -> list[tuple[int, str]]:
        return [(point, self.label_of(point)) for point in range(self.first, self.last + 1)]

    def read(self, values: FormValues, field: str) -> int | None:
        value = values.get(field, "")
        return None if self.not_applicable and value == NOT_APPLICABLE else self.point(value)

    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        return {field: NOT_APPLICABLE if answer is None else str(answer)}


class Slider(Number):
    """Its field is a number box, which can be empty, as a range input cannot. "Not applicable" is a box beside it."""

    type: Literal["slider"] = "slider"
    first: End = 0
    last: End = 100

    @model_validator(mode="after")
    def check_labels(self) -> "Slider":
        if len(self.labels) not in (0, 2):
            raise ValueError("give a label for each of the slider's two ends, or for neither")
        return self

    def read(self, values: FormValues, field: str) -> int | None:
        value = values.get(field, "").strip()
        if not (self.not_applicable and values.get(f"{field}.na")):
            return self.point(value)
        if value:
            raise Unanswered(f"{self.name} has both a number and “not applicable”. Keep one.")
        return None

    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        return {f"{field}.na": "1"} if answer is None else {field: str(answer)}

    def summary(self) -> str:
        return f"a slider from {super().summary()}"

    def agrees(self, answer: Answer, expected: Answer) -> bool:
        """Within a tenth of the range, since nobody hits one value with a finger."""
        if answer is None or expected is None:
            return answer == expected
        return abs(answer - expected) <= self.span / 10
