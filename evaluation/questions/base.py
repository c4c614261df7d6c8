"""What every type of question has, and what each must provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from django.utils.text import slugify
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from evaluation.stats.design import Measure, Scale
from groundhog_common.text import storable

# Its type's `read` says which. None is "not applicable", or an optional text that was left empty.
Answer = Any
FormValues = Mapping[str, str]
Words = Annotated[str, AfterValidator(storable)]
Label = Annotated[Words, Field(max_length=1000)]

EACH, BOTH = "each", "both"
NOT_APPLICABLE = "n/a"


class Unanswered(Exception):
    """A form has no valid answer to a question. The message, if there is one, is for the rater."""


def key_for(name: str) -> str:
    return slugify(name.casefold().replace("_", " "), allow_unicode=True).replace("-", "_")


class Question(BaseModel, ABC):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    type: str  # also the name of its template in rate/questions/
    key: Annotated[str, Field(max_length=200)] = ""  # in forms, exports and JSON; by default made from the name
    name: Annotated[Words, Field(min_length=1, max_length=60)]  # in tables
    text: Label = ""  # what raters are asked
    about: Literal["each", "both"] = "each"  # asked of each output, or once of the two

    @model_validator(mode="before")
    @classmethod
    def with_a_key(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and not fields.get("key") and isinstance(fields.get("name"), str):
            return fields | {"key": key_for(fields["name"])}
        return fields

    @model_validator(mode="after")
    def check_key(self) -> "Question":
        if not self.key:
            raise ValueError(f"{self.name!r} cannot be a question's name. Use a name with letters or digits")
        if self.key not in (key_for(self.name), key_for(self.key)):
            raise ValueError(f"the key {self.key!r} may have only small letters, digits and single underscores")
        return self

    @property
    def offers_not_applicable(self) -> bool:
        return False

    def check_is_distinct(self, among: Sequence["Question"]) -> None:
        """`among` has this question too."""
        if sum(self.key == one.key or self.name.casefold() == one.name.casefold() for one in among) > 1:
            raise ValueError(f"two questions are named {self.name!r}, or nearly so")

    @abstractmethod
    def read(self, values: FormValues, field: str) -> Answer:
        """The answer in a form. `field` is this question's name there."""

    @abstractmethod
    def form_values(self, answer: Answer, field: str) -> dict[str, str]:
        """The reverse of `read`."""

    @abstractmethod
    def in_words(self, answer: Answer) -> str:
        """As the rater read it."""

    @abstractmethod
    def summary(self) -> str:
        """The answers that it takes, in a few words for a methods text."""

    def example(self, number: int) -> Answer:
        """An answer for an attention check to ask for, which varies with `number`."""
        raise NotImplementedError

    def cell(self, answer: Answer) -> int | str | None:
        """In an export's column."""
        return answer

    def measure(self) -> Measure | None:
        """What the statistics need to know of it; None where it is only exported."""
        return None

    def scales(self) -> tuple[Scale, ...]:
        """The numbers that the statistics take from an answer about one output."""
        measure = self.measure()
        return measure.scales() if measure and measure.type != "preference" else ()

    def scores(self, answer: Answer) -> list[float]:
        """A value for each of `scales`; NaN for no answer."""
        measure = self.measure()
        return measure.scores(answer) if measure and measure.type != "preference" else []

    def agrees(self, answer: Answer, expected: Answer) -> bool:
        """For practice and attention checks."""
        return answer == expected

    def accepts(self, answer: Answer) -> bool:
        """Whether a rater could have given this answer."""
        try:
            found = self.read(self.form_values(answer, "field"), "field")
        except (Unanswered, TypeError, ValueError):
            return False
        return found == answer and type(found) is type(answer)


class MayNotApply(Question):
    """A question that a rater may be allowed to call not applicable."""

    not_applicable: bool = False

    @property
    def offers_not_applicable(self) -> bool:
        return self.not_applicable

    def in_words(self, answer: Answer) -> str:
        return "Not applicable" if answer is None else self.words_for(answer)

    @abstractmethod
    def words_for(self, answer: Answer) -> str: ...

    def or_not_applicable(self, summary: str) -> str:
        return f"{summary}, or not applicable" if self.not_applicable else summary
