"""A rubric as a file that can be kept and used again."""

import json
from pathlib import Path

from evaluation.questions.presets import PRESETS, preset
from evaluation.questions.rubric import Rubric, is_short, read_rubric
from evaluation.questions.short_form import with_short_form
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import File

HISTORY = ("version", "ratings", "earlier_versions")  # what the API gives beside a study's rubric


def rubric_text(rubric: Rubric) -> str:
    return json.dumps(rubric.as_dict(), indent=2, ensure_ascii=False) + "\n"


def rubric_from(fields: object, current: Rubric | None = None) -> Rubric:
    """`current` is the rubric that it will replace, which has all that the short form leaves unsaid."""
    if isinstance(fields, dict):
        fields = {name: value for name, value in fields.items() if name not in HISTORY}
        if current and is_short(fields):
            return with_short_form(current, fields)
    return read_rubric(fields)


def json_in(file: File, noun: str) -> object:
    if len(file.data) > limits.JSON_BODY_BYTES:
        raise InputError(
            f"{file.name} is too large for a {noun}, which has up to {limits.JSON_BODY_BYTES // limits.MB} MB."
        )
    try:
        return json.loads(file.text(), strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}, line {error.lineno}: not a {noun} in valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{file.name}: the JSON is nested too deeply, or has too long a number.") from error


def read_rubric_file(file: File, current: Rubric | None = None) -> Rubric:
    fields = json_in(file, "rubric")
    try:
        return rubric_from(fields, current)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from error


def preset_or_file(name: str, current: Rubric | None = None) -> Rubric:
    if name in PRESETS:
        return preset(name)
    try:
        file = File.read(Path(name))
    except InputError as error:
        raise InputError(f"{error} Give a rubric file, or one of the presets: {', '.join(PRESETS)}.") from error
    return read_rubric_file(file, current)
