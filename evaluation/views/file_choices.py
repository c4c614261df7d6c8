"""How files are read, as the fields of a form. The set-up page and the Analyze page share them."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from evaluation.importing.choices import OPTIONS, Choices, Setting
from evaluation.importing.doubts import Doubt
from evaluation.importing.overview import Overview
from evaluation.importing.tables.encodings import COMMON

PREFIX = "read:"  # then the option, the file's number and the column, with colons between them
RESET = "reset"
MOST_OPEN = 3  # files
MOST_COLUMNS = 600  # in all; each has a list of every role, and is a field of the form


def field_name(option: str, number: int, name: str = "") -> str:
    return f"{PREFIX}{option}:{number}:{quote(name, safe='', errors='replace')}"


def fields_in(typed: Mapping[str, str]) -> dict[str, str]:
    """An empty one leaves the choice to GroundHog."""
    return {name: value for name, value in typed.items() if name.startswith(PREFIX) and value}


def with_answer(posted: dict[str, Any]) -> dict[str, Any]:
    """The form's values, as the button that was pressed changes them."""
    answer = posted.pop("answer", "")
    if answer == RESET:
        return {name: value for name, value in posted.items() if not name.startswith(PREFIX)}
    with suppress(ValueError, AttributeError, RecursionError):
        posted |= fields_in({name: str(value) for name, value in json.loads(answer).items()})
    return posted


def choices_from(typed: Mapping[str, str], file_names: Sequence[str]) -> Choices:
    files, settings = {str(number): name for number, name in enumerate(file_names)}, []
    for field, value in sorted(fields_in(typed).items()):
        option, number, name = [*field.split(":"), "", ""][1:4]
        if option in OPTIONS and number in files:
            settings.append(Setting(option, value.strip(), unquote(name), files[number]))
    return Choices(tuple(settings), from_preview=True)


def questions(doubts: Iterable[Doubt], file_names: Sequence[str]) -> list[dict[str, Any]]:
    """Each with its buttons: a label, and the fields that it sets."""

    def fields(settings: Iterable[Setting]) -> dict[str, str]:
        return {
            field_name(setting.option, number, setting.name): setting.value or "on"
            for setting in settings
            for number, file in enumerate(file_names)
            if setting.file in ("", file)
        }

    return [
        {"doubt": doubt, "buttons": [(one.statement, json.dumps(fields(one.settings))) for one in doubt.answers]}
        for doubt in doubts
    ]


class Panel:
    """Each file with its controls. One that could not be read has those that may cure it."""

    encodings = COMMON

    def __init__(
        self,
        file_names: Sequence[str],
        overviews: Sequence[Overview],
        typed: Mapping[str, str],
        roles: Mapping[str, str],
    ) -> None:
        self.roles, self.values = roles, fields_in(typed)
        self.shown: set[str] = set()
        by_name = {overview.name: overview for overview in overviews}
        self.files = [
            self.file(number, name, by_name.get(name), len(file_names)) for number, name in enumerate(file_names)
        ]
        self.hidden = {name: value for name, value in self.values.items() if name not in self.shown}
        self.signature = hashlib.sha256(ascii((overviews, sorted(self.values.items()))).encode()).hexdigest()

    def control(self, option: str, number: int, name: str = "") -> dict[str, str]:
        field = field_name(option, number, name)
        self.shown.add(field)
        return {"field": field, "value": self.values.get(field, "")}

    def file(self, number: int, name: str, overview: Overview | None, count: int) -> dict[str, Any]:
        wanted: dict[str, object] = {
            "header": not overview or overview.is_grid,
            "encoding": not overview or overview.encoding,
        }
        wanted |= {"part": overview and overview.parts[1:], "skip": count > 1}
        controls = {option: self.control(option, number) for option, is_wanted in wanted.items() if is_wanted}
        columns = self.columns(number, overview) if overview else []
        is_touched = any(one["value"] or one.get("unsure") for one in (*columns, *controls.values()))
        unlisted = len(overview.roles) - len(columns) if overview else 0
        is_open = count <= MOST_OPEN or is_touched
        return {
            "name": name,
            "overview": overview,
            "columns": columns,
            "unlisted": unlisted,
            "open": is_open,
            **controls,
        }

    def columns(self, number: int, overview: Overview) -> list[Mapping[str, object]]:
        columns: list[Mapping[str, object]] = []
        for name, role in overview.roles.items():
            is_unsure = name in overview.in_doubt
            if len(self.shown) < MOST_COLUMNS or field_name("column", number, name) in self.values:
                facts = {"name": name, "role": role, "sample": overview.samples[name], "unsure": is_unsure}
                columns.append({**self.control("column", number, name), **facts})
        return columns
