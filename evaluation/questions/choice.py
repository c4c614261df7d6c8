"""One option from a list, or any number of them."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from evaluation.questions.base import BOTH, NOT_APPLICABLE, Answer, FormValues, MayNotApply, Unanswered, Words
from evaluation.stats.design import BETWEEN_TICKS, NO_TICKS, Measure

MOST_OPTIONS = 20
NONE = NO_TICKS  # no box applies
Option = Annotated[Words, Field(min_length=1, max_length=200)]


class WithOptions(MayNotApply):
    """A form has the options' numbers, from 1. An answer has their text."""

    type: Literal["choice", "ticks"]
    options: Annotated[tuple[Option, ...], Field(min_length=1, max_length=MOST_OPTIONS)]

    @model_validator(mode="after")
    def check_options(self) -> "WithOptions":
        if len({option.casefold() for option in self.options}) < len(self.options):
            raise ValueError("two options are the same")
        if any("\n" in option for option in self.options):
            raise ValueError("an option is one line")
        return self

    def numbered(self) -> dict[str, str]:
        return {str(number): option for number, option in enumerate(self.options, 1)}

    def number_of(self, option: str) -> str:
        return str(self.options.index(option) + 1)

    def measure(self) -> Measure:
        return Measure(self.key, self.name, self.type, options=self.options, asked_once=self.about == BOTH)


class Choice(WithOptions):
    type: Literal["choice"] = "choice"

    @model_validator(mode="after")
    def check_there_is_a_choice(self) -> "Choice":
        if len(self.options) < 2:
            raise ValueError("a choice needs two or more options")
        return self

    def read(self, values: FormValues, field: str) -> str | None:
        value = values.get(field, "")
        if self.not_applicable and value == NOT_APPLICABLE:
            return None
        if value not in self.numbered():
            raise Unanswered
        return self.numbered()[value]

    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        return {field: NOT_APPLICABLE if answer is None else self.number_of(answer)}

    def words_for(self, answer: Answer) -> str:
        return answer

    def summary(self) -> str:
        return self.or_not_applicable(f"one of {len(self.options)} options")

    def example(self, number: int) -> str:
        return self.options[number % len(self.options)]


class Ticks(WithOptions):
    """Each box has a field of its own. "None of these" is a box too, so that a question passed over is noticed."""

    type: Literal["ticks"] = "ticks"

    @model_validator(mode="after")
    def check_they_fit_one_cell(self) -> "Ticks":
        if any("|" in option or option.casefold() == NONE for option in self.options):
            raise ValueError("a tick box cannot be named “none”, which raters get anyway, or have a | in its name")
        return self

    def read(self, values: FormValues, field: str) -> list[str] | None:
        ticked = [option for number, option in self.numbered().items() if values.get(f"{field}.{number}")]
        none = bool(values.get(f"{field}.{NONE}"))
        does_not_apply = self.not_applicable and bool(values.get(f"{field}.na"))
        if not (ticked or none or does_not_apply):
            raise Unanswered
        if [bool(ticked), none, does_not_apply].count(True) > 1:
            raise Unanswered(f"{self.name} has ticks that rule each other out. Take one away.")
        return None if does_not_apply else ticked

    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        if answer is None:
            return {f"{field}.na": "1"}
        boxes = [self.number_of(option) for option in answer] or [NONE]
        return {f"{field}.{box}": "1" for box in boxes}

    def words_for(self, answer: Answer) -> str:
        return "; ".join(answer) or "None of these"

    def summary(self) -> str:
        return self.or_not_applicable(f"any of {len(self.options)} tick boxes" if self.options[1:] else "a tick box")

    def example(self, number: int) -> list[str]:
        return [self.options[number % len(self.options)]]

    def cell(self, answer: Answer) -> str | None:
        return None if answer is None else BETWEEN_TICKS.join(answer) or NONE
