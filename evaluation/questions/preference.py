"""Which of two outputs a rater prefers."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from evaluation.questions.base import Answer, FormValues, Label, Question, Unanswered
from evaluation.stats.design import BOTH_BAD, Measure

GRADES = ("Slightly better", "Better", "Much better")


class Preference(Question):
    """An answer is BOTH_BAD or a whole number: above 0 for the first output, by as many grades, and 0 for a tie.

    In a form the first output is the left one. In a stored answer it is the task's `a`.
    """

    type: Literal["preference"] = "preference"
    about: Literal["both"] = "both"
    options: Literal["tie", "forced", "both-bad", "graded"] = "tie"
    grades: Annotated[tuple[Label, ...], Field(max_length=4)] = ()  # weakest first; by default GRADES

    @model_validator(mode="after")
    def check_grades(self) -> "Preference":
        if self.grades and self.options != "graded":
            raise ValueError("only a graded preference has grades")
        if len(self.grades) == 1 or not all(self.grades):
            raise ValueError("a graded preference needs 2 to 4 grades, each with a label")
        return self

    @property
    def grade_labels(self) -> tuple[str, ...]:
        return (self.grades or GRADES) if self.options == "graded" else ()

    @property
    def steps(self) -> int:
        """The largest answer."""
        return len(self.grade_labels) or 1

    def choices(self) -> dict[str, int | str]:
        """Each value in the form, from left to right, with its answer."""
        if self.options == "graded":
            grades = range(1, self.steps + 1)
            left = {f"left-{grade}": grade for grade in reversed(grades)}
            return {**left, "equal": 0, **{f"right-{grade}": -grade for grade in grades}}
        if self.options == "forced":
            return {"left": 1, "right": -1}
        with_a_tie: dict[str, int | str] = {"left": 1, "equal": 0, "right": -1}
        return with_a_tie | {BOTH_BAD: BOTH_BAD} if self.options == BOTH_BAD else with_a_tie

    def read(self, values: FormValues, field: str) -> int | str:
        answer = self.choices().get(values.get(field, ""))
        if answer is None:
            raise Unanswered
        return answer

    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        # Identical outputs are equal even where the choice is forced.
        return {field: next((value for value, meaning in self.choices().items() if meaning == answer), "equal")}

    def in_words(self, answer: Answer, names: tuple[str, str] = ("Reply 1", "Reply 2")) -> str:
        if answer == BOTH_BAD:
            return "Both bad"
        if answer == 0:
            return "Equal"
        name = names[0] if answer > 0 else names[1]
        return f"{name}: {self.grade_labels[abs(answer) - 1]}" if self.grade_labels else name

    def summary(self) -> str:
        return {
            "tie": "one of the two, or a tie",
            "forced": "one of the two, with no tie",
            BOTH_BAD: "one of the two, a tie, or both bad",
            "graded": f"one of the two by up to {self.steps} grades, or a tie",
        }[self.options]

    def example(self, number: int) -> int:
        return self.steps

    def measure(self) -> Measure:
        return Measure(self.key, self.name, self.type, self.steps, both_bad=self.options == BOTH_BAD)

    def agrees(self, answer: Answer, expected: Answer) -> bool:
        return direction(answer) == direction(expected)


def margin(answer: Answer) -> int:
    """Both bad is a tie."""
    return 0 if answer == BOTH_BAD else answer


def direction(answer: Answer) -> int:
    return max(-1, min(1, margin(answer)))


def mirrored(answer: Answer) -> Answer:
    """The same answer, had the two outputs been the other way round."""
    return answer if answer == BOTH_BAD else -answer
