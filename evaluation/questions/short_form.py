"""The short form of a rubric, `instructions` and `criteria`, as a change to a study of any design."""

from typing import Any

from pydantic import ValidationError

from evaluation.questions.rubric import Rubric, ShortForm, explained, read_rubric, scales_of
from groundhog_common.errors import InputError


def with_short_form(rubric: Rubric, fields: dict[str, Any]) -> Rubric:
    """Replaces the instructions and the scales. The other questions and the design stay."""
    try:
        short = ShortForm.model_validate(fields)
    except ValidationError as error:
        raise InputError(explained(error.errors()[0])) from error
    old = {scale.name: scale for scale in scales_of(rubric)}
    scales = []
    for criterion in short.criteria:
        scale: dict[str, Any] = {"type": "scale", "name": criterion.name, "text": criterion.definition}
        points = {"first": criterion.first, "labels": criterion.labels}
        if before := old.get(criterion.name):
            scale |= {"key": before.key, "not_applicable": before.not_applicable}
            if list(enumerate(criterion.labels, criterion.first)) == before.points:
                points = before.model_dump(include={"first", "last", "labels"})
        scales.append(scale | points)

    # The scales take the old ones' places in turn. Any more follow the last of them.
    places = [place for place, question in enumerate(rubric.questions) if question in old.values()]
    questions = [] if places else scales
    for place, question in enumerate(rubric.questions):
        if place not in places:
            questions.append(question.model_dump())
        else:
            turn = places.index(place)
            questions += scales[turn:] if place == places[-1] else scales[turn : turn + 1]
    primary = rubric.primary if any(question.get("key") == rubric.primary for question in questions) else ""
    changes = {"instructions": short.instructions, "questions": questions, "primary": primary}
    return read_rubric(rubric.as_dict() | changes)
