"""One question as a rater's form has it: its options, their keys, and what has been entered."""

from dataclasses import dataclass

from evaluation.questions.base import NOT_APPLICABLE, FormValues, Question
from evaluation.questions.choice import NONE, Choice, Ticks
from evaluation.questions.preference import BOTH_BAD, Preference
from evaluation.questions.scale import Scale, Slider

LIST_KEYS = "123456789ABDEFGHIJKL"  # C goes to the comment
NOT_APPLICABLE_KEY = "N"
PREFERENCE_KEYS = {"left": "1", "equal": "0", "right": "2", BOTH_BAD: "3"}


@dataclass(frozen=True)
class Option:
    """A radio button or a tick box."""

    field: str
    value: str
    key: str
    label: str
    checked: bool
    side: str = ""  # of a graded preference: the output that the label is about
    alone: bool = False  # it rules out the question's other boxes


def options_of(question: Question, field: str, values: FormValues, headings: tuple[str, ...]) -> list[Option]:
    """Without "not applicable". `headings` are what the outputs are called, from left to right."""
    if isinstance(question, Preference):
        return preference_options(question, field, values, headings)
    if isinstance(question, Scale):
        return [radio(field, str(point), str(point), label, values) for point, label in question.points]
    if isinstance(question, Choice):
        numbered = zip(question.numbered().items(), LIST_KEYS, strict=False)
        return [radio(field, number, key, label, values) for (number, label), key in numbered]
    if isinstance(question, Ticks):
        numbered = zip(question.numbered().items(), LIST_KEYS, strict=False)
        boxes = [box(f"{field}.{number}", key, label, values) for (number, label), key in numbered]
        return [*boxes, box(f"{field}.{NONE}", "0", "None of these", values, alone=True)]
    return []


def not_applicable_option(question: Question, field: str, values: FormValues) -> Option | None:
    if not question.offers_not_applicable:
        return None
    if isinstance(question, Slider | Ticks):
        return box(f"{field}.na", NOT_APPLICABLE_KEY, "Not applicable", values, alone=True)
    return radio(field, NOT_APPLICABLE, NOT_APPLICABLE_KEY, "Not applicable", values)


def preference_options(question: Preference, field: str, values: FormValues, headings: tuple[str, ...]) -> list[Option]:
    """A graded preference's keys run from left to right, as its options do."""
    options = []
    for place, (value, answer) in enumerate(question.choices().items(), 1):
        key = str(place) if question.grade_labels else PREFERENCE_KEYS[value]
        words = question.in_words(answer, (headings[0], headings[1]))
        side, label = words.split(": ", 1) if ": " in words else ("", words)
        options.append(Option(field, value, key, label, values.get(field) == value, side=side))
    return options


def radio(field: str, value: str, key: str, label: str, values: FormValues) -> Option:
    return Option(field, value, key, label, values.get(field) == value)


def box(field: str, key: str, label: str, values: FormValues, alone: bool = False) -> Option:
    return Option(field, "1", key, label, bool(values.get(field)), alone=alone)


def unfinished_numbers(question: Question) -> list[str]:
    """The points of a scale that may be the start of another, as 1 is of 10. Their key cannot move on by itself."""
    points = [str(point) for point, _ in question.points] if isinstance(question, Scale) else []
    return [point for point in points if any(other != point and other.startswith(point) for other in points)]


def scale_style(scale: Scale) -> str:
    """Its class in rate.css. A short scale with a word for each point needs none."""
    if len(scale.labels) <= scale.span:
        return "numbers two-rows" if scale.span > 10 else "numbers"
    if scale.span >= 5:
        return "crowded"
    if scale.span >= 3:
        return "points many"
    return "points" if scale.not_applicable else ""
