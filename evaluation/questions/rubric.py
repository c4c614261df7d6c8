"""A study's design: how many outputs a rater sees, the instructions and the questions."""

import json
import re
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from evaluation.questions.base import BOTH, EACH, Label, Question, Words
from evaluation.questions.choice import Choice, Ticks
from evaluation.questions.preference import Preference
from evaluation.questions.scale import Scale, Slider
from evaluation.questions.text import Text
from groundhog_common.errors import InputError

AnyQuestion = Annotated[Preference | Scale | Slider | Choice | Ticks | Text, Field(discriminator="type")]
MOST_QUESTIONS = 20
PREFERENCE = "preference"
PAPER_PREFERENCE = {"type": PREFERENCE, "name": "Preference", "text": "Which reply continues the conversation better?"}

# A question about each of two outputs has the columns KEY_a and KEY_b. Any other has a field and a column named KEY.
TAKEN_BEFORE_A_SIDE = {"system", "response"}
TAKEN = {
    *("ticket", "number", "rubric", "corrects", "skipped", "skip", "skip_reason", "skip_category", "keep", "replace"),
    *("active", "comment", "dialogue", "item", "rater", "system", "system_a", "system_b", "winner", "left_system"),
    *("context", "response", "response_a", "response_b", "seconds", "rated_at", "excluded", "excluded_reason", "late"),
    *("identical", "order", "planned", "study_status", "stop_when_decided", "longer_system", "excluded_after_end"),
    *("export", "primary", "rubric_version", "study_design", "study_round"),
}


class Rubric(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    outputs: Literal[1, 2] = 2  # shown at a time
    instructions: Annotated[Words, Field(max_length=20_000)] = ""  # Markdown
    questions: Annotated[tuple[AnyQuestion, ...], Field(min_length=1, max_length=MOST_QUESTIONS)]
    primary: str = ""  # the key of the question that gives the headline
    show: tuple[Literal["reference", "grounding"], ...] = ()  # what stands open beside the outputs
    based_on: Label = ""  # the published design that it follows

    @model_validator(mode="after")
    def check(self) -> "Rubric":
        for question in self.questions:
            question.check_is_distinct(self.questions)
            if self.outputs == 1 and question.about == BOTH:
                raise ValueError(f"{question.name} is about two outputs, and this design shows one at a time")
            if self.name_is_taken(question):
                raise ValueError(f"a question cannot be named {question.name!r}. Choose another name")
        if not self.candidates:
            raise ValueError("it needs a preference, or a question about each output that is not free text")
        if self.primary and self.primary not in [question.key for question in self.candidates]:
            possible = ", ".join(question.key for question in self.candidates)
            raise ValueError(f"{self.primary!r} cannot be the primary question. It can be: {possible}")
        return self

    def name_is_taken(self, question: Question) -> bool:
        if question.key == PREFERENCE:
            return not isinstance(question, Preference)
        if self.outputs == 2 and question.about == EACH:
            return question.key in TAKEN_BEFORE_A_SIDE
        # These endings are those of other questions' columns.
        stem, _, ending = question.key.rpartition("_")
        others = [other.key for other in self.questions]
        return question.key in TAKEN or (ending in ("a", "b", "range") and (self.outputs == 2 or stem in others))

    @property
    def candidates(self) -> list[Question]:
        """The questions by which systems can be compared, preferences first."""
        scored = [question for question in self.questions if question.about == EACH and question.scales()]
        return [*self.preferences, *scored]

    @property
    def preferences(self) -> list[Preference]:
        return [question for question in self.questions if isinstance(question, Preference)]

    @property
    def primary_question(self) -> Question:
        candidates = self.candidates
        return next((question for question in candidates if question.key == self.primary), candidates[0])

    @property
    def lead_preference(self) -> Preference | None:
        """The one that wins, losses, bias and the ranking go by: the primary question, or else the first preference."""
        preferences = self.preferences
        return next((p for p in preferences if p.key == self.primary), preferences[0] if preferences else None)

    @property
    def task_noun(self) -> str:
        return "pair" if self.outputs == 2 else "task"

    @property
    def is_about_conversations(self) -> bool:
        """By its wording, which then speaks of conversations and never of a reply."""
        words = " ".join([self.instructions, *(question.text for question in self.questions)]).casefold()
        return bool(re.search("conversation|dialog|chat", words)) and not re.search("repl[yi]|response|answer", words)

    def as_dict(self) -> dict[str, Any]:
        """What a study stores, and a rubric file holds."""
        return self.model_dump(mode="json") | {"primary": self.primary_question.key}

    def criteria(self) -> list[dict[str, Any]]:
        """Its scales, as the short form lists them."""
        return [
            {"name": q.name, "definition": q.text, "labels": [label for _, label in q.points], "first": q.first}
            for q in scales_of(self)
        ]

    def without_wording(self) -> dict[str, Any]:
        """All that cannot be corrected once there are ratings."""
        fields = self.as_dict()
        questions = [question | {"text": ""} for question in fields["questions"]]
        return fields | {"instructions": "", "based_on": "", "questions": questions}


class Criterion(BaseModel):
    name: str
    definition: str = ""
    labels: list[str]
    first: int = 0


class ShortForm(BaseModel):
    """The paper's design with other scales."""

    model_config = ConfigDict(extra="forbid")

    instructions: str = ""
    criteria: list[Criterion]

    def in_full(self) -> dict[str, Any]:
        scales = [
            {"type": "scale", "name": c.name, "text": c.definition, "labels": c.labels, "first": c.first}
            for c in self.criteria
        ]
        return {"instructions": self.instructions, "questions": [*scales, PAPER_PREFERENCE]}


def is_short(fields: dict[str, Any]) -> bool:
    return "criteria" in fields and "questions" not in fields


def scales_of(rubric: Rubric) -> list[Scale]:
    """The questions that the short form lists."""
    return [question for question in rubric.questions if isinstance(question, Scale) and question.about == EACH]


def read_rubric(fields: object) -> Rubric:
    """From a file, a form or the API."""
    if not isinstance(fields, dict):
        raise InputError("A rubric is a JSON object with `instructions` and `questions`.")
    try:
        if is_short(fields):
            fields = ShortForm.model_validate(fields).in_full()
        rubric = Rubric.model_validate({name: value for name, value in fields.items() if name != "criteria"})
    except ValidationError as error:
        raise InputError(explained(error.errors()[0])) from error
    # A publication zip's rubric has both.
    if "criteria" in fields and fields["criteria"] != rubric.criteria():
        raise InputError("The rubric has both `questions` and `criteria`, and they differ. Remove one of them.")
    return rubric.model_copy(update={"primary": rubric.primary_question.key})


def explained(error: ErrorDetails, place: str = "The rubric") -> str:
    path = list(error["loc"])
    if len(path) > 1 and path[0] == "questions":
        place, path = f"Question {int(path[1]) + 1}", path[3:]  # the third step is the question's type
    if path:
        place += f", `{'.'.join(map(str, path))}`"
    message = error["msg"].removeprefix("Value error, ").replace("Tuple", "The list")
    plainer = {
        "extra_forbidden": "there is no such field",
        "union_tag_not_found": "it needs a `type`",
        "union_tag_invalid": f"its `type` must be one of {error.get('ctx', {}).get('expected_tags')}",
        "tuple_type": "it must be a list",
        "model_attributes_type": "it must be an object, in { }",
    }
    return f"{place}: {plainer.get(error['type'], message[0].lower() + message[1:])}."


def stored_rubric(fields: dict[str, Any]) -> Rubric:
    """Cached, since every rating needs its study's."""
    return rubric_from_json(json.dumps(fields))


@lru_cache(maxsize=64)
def rubric_from_json(text: str) -> Rubric:
    return read_rubric(json.loads(text))
