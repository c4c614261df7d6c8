"""A rater's own words."""

from typing import Literal

from evaluation.questions.base import Answer, FormValues, Question, Unanswered
from groundhog_common.text import storable

MOST_CHARACTERS = 20_000


class Text(Question):
    type: Literal["text"] = "text"
    required: bool = False

    def read(self, values: FormValues, field: str) -> str | None:
        words = storable(values.get(field, "")).strip()
        if len(words) > MOST_CHARACTERS:
            raise Unanswered(f"{self.name} may have up to {MOST_CHARACTERS:,} characters.")
        if self.required and not words:
            raise Unanswered
        return words or None

    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        return {field: answer or ""}

    def in_words(self, answer: Answer) -> str:
        return answer or ""

    def summary(self) -> str:
        return "free text, required" if self.required else "free text, optional"
