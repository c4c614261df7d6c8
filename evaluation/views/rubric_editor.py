"""The rubric editor of the set-up page and the Rubric tab. All its state is in the form, valid or not."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from evaluation.questions.files import read_rubric_file, rubric_text
from evaluation.questions.presets import OWN_WORDS, PRESETS, TITLES, preset
from evaluation.questions.rubric import MOST_QUESTIONS, PREFERENCE, Rubric, read_rubric
from evaluation.views.rubric_forms import BLANK, PARTS, DesignForm, QuestionForm, typed_design, typed_question
from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.web.downloads import download
from groundhog_common.web.forms import read_upload

REMOVED = "Removed"


class RubricEditor:
    """Call `press` before reading the forms or the rubric, which are worked out once."""

    own_words = OWN_WORDS

    def __init__(self, values: Mapping[str, str], start: Rubric, fixed_outputs: bool = False) -> None:
        """It begins with `start` if `values` are not from the editor. A stored study has `fixed_outputs`."""
        self.start, self.fixed_outputs = start, fixed_outputs
        self.undo, self.undo_note = values.get("undo", ""), values.get("undo_note", "")
        self.refusal = ""  # of a button
        self.focus = ""  # the id of a control
        self.opened: int | None = None  # a question's place
        if "outputs" in values:
            self.read(values)
        else:
            self.show(start)

    def read(self, values: Mapping[str, str]) -> None:
        self.design = {name: values[name] for name in (*DesignForm.base_fields, "primary") if name in values}
        self.rows = [
            {name: values.get(f"q{place}-{name}", "") for name in QuestionForm.base_fields}
            for place in range(MOST_QUESTIONS)
            if f"q{place}-type" in values
        ]

    def show(self, rubric: Rubric) -> None:
        self.design, self.rows = typed_design(rubric), [typed_question(question) for question in rubric.questions]

    def values(self) -> dict[str, str]:
        """The reverse of `read`."""
        rows = {f"q{place}-{name}": value for place, row in enumerate(self.rows) for name, value in row.items()}
        return self.design | rows

    def press(self, request: HttpRequest) -> bool:
        """Does what a button asks. False if the request came from none of the editor's."""
        action, _, argument = request.POST.get("edit", "").partition(":")
        place = int(argument) if argument in map(str, range(len(self.rows))) else None
        try:
            # A file that is chosen is meant to be used, whichever button sends it.
            if upload := request.FILES.get("rubric_file"):
                self.focus = "rubric_file"
                file = read_upload(upload)
                self.replace(read_rubric_file(file, self.rubric_so_far()), f"Loaded {file.name}.")
            elif action == "preset":
                self.focus = f"preset-{argument}"
                self.replace(preset(argument), f"The {TITLES.get(argument)} preset has replaced your own rubric.")
            elif action == "add":
                self.add()
            elif action in ("up", "down") and place is not None:
                self.move(place, action)
            elif action == "remove" and place is not None:
                self.remove(place)
            elif action == "undo":
                self.take_back()
        except InputError as error:
            self.refusal = str(error)
        return bool(action or upload)

    def rubric_so_far(self) -> Rubric:
        """A file in the short form changes this, as it changes a study's rubric through the API."""
        return RubricEditor(self.values(), self.start).rubric or self.start

    def keep_for_undo(self, note: str) -> None:
        self.undo, self.undo_note = json.dumps(self.values()), note

    def replace(self, rubric: Rubric, note: str) -> None:
        if self.fixed_outputs and rubric.outputs != self.start.outputs:
            shown = "two outputs" if self.start.outputs == 2 else "one output"
            raise InputError(f"This study shows {shown} at a time, and that rubric does not. Make a new study for it.")
        # Looking through several presets must not push the admin's own work out of reach.
        if not RubricEditor(self.values(), self.start).preset_name:
            self.keep_for_undo(note)
        elif self.undo:
            self.undo_note = note
        self.show(rubric)

    def take_back(self) -> None:
        with suppress(ValueError, TypeError):
            earlier = dict(json.loads(self.undo))
            self.keep_for_undo("Your earlier rubric is back.")
            self.read(earlier)
            self.focus = "undo"

    @property
    def undoes_a_removal(self) -> bool:
        """Its button then stands by the questions, and not by the presets."""
        return self.undo_note.startswith(REMOVED)

    @property
    def full(self) -> bool:
        return len(self.rows) >= MOST_QUESTIONS

    def add(self) -> None:
        if self.full:
            raise InputError(f"A rubric may have up to {MOST_QUESTIONS} questions.")
        names = (f"Question {number}" for number in count(len(self.rows) + 1))
        self.opened, self.focus = len(self.rows), f"id_q{len(self.rows)}-type"
        self.rows.append(BLANK | {"name": next(n for n in names if all(row["name"] != n for row in self.rows))})

    def move(self, place: int, direction: str) -> None:
        other = place - 1 if direction == "up" else place + 1
        if 0 <= other < len(self.rows):
            order = list(range(len(self.rows)))
            order[place], order[other] = other, place
            self.reorder(order)
            self.focus = f"{direction}-{other}"

    def remove(self, place: int) -> None:
        self.keep_for_undo(f"{REMOVED} {self.rows[place]['name'] or 'a question'}.")
        self.reorder([other for other in range(len(self.rows)) if other != place])
        self.focus = "undo"

    def reorder(self, order: list[int]) -> None:
        self.rows = [self.rows[place] for place in order]
        moved = {str(old): str(new) for new, old in enumerate(order)}
        self.design["primary"] = moved.get(self.design.get("primary", ""), "")

    @cached_property
    def design_form(self) -> DesignForm:
        form = DesignForm(self.design)
        if self.fixed_outputs:
            form.fields["outputs"].widget = forms.HiddenInput()
        return form

    @cached_property
    def question_forms(self) -> list[QuestionForm]:
        values = self.values()
        found = [QuestionForm(values, prefix=f"q{place}") for place in range(len(self.rows))]
        if self.opened is not None:
            found[self.opened].fields["type"].widget.attrs["autofocus"] = True
        return found

    @property
    def shown_parts(self) -> list[str]:
        return [part for part in PARTS if self.design.get(part)]

    def checked(self) -> Rubric:
        titled = [("", self.design_form), *((f"Question {n}, ", f) for n, f in enumerate(self.question_forms, 1))]
        for title, form in titled:
            for name, errors in form.errors.items():
                raise InputError(f"{title}{form[name].label}: {errors[0]}")
        if not self.rows:
            raise InputError("Add a question, or choose a preset.")
        design = self.design_form.cleaned_data
        fields = {name: design[name] for name in ("outputs", "instructions", "based_on")}
        fields["questions"] = [form.question(design["outputs"]) for form in self.question_forms]
        # A form strips text and sorts the parts, which is no change by the admin.
        if storable(fields["instructions"]) == self.start.instructions.strip():
            fields["instructions"] = self.start.instructions
        fields["show"] = self.start.show if set(self.start.show) == set(self.shown_parts) else self.shown_parts
        for number, question in enumerate(fields["questions"], 1):
            if design["outputs"] == 1 and question["type"] == PREFERENCE:
                raise InputError(f"Question {number} is a preference, which needs two outputs. Change or remove it.")
        rubric = read_rubric(fields)
        for place, question in enumerate(rubric.questions):
            if str(place) == self.design.get("primary"):
                if question not in rubric.candidates:
                    raise InputError(
                        f"Question {place + 1} cannot be the primary one. Choose a preference, or a question about "
                        "each output that is not free text."
                    )
                return rubric.model_copy(update={"primary": question.key})
        return rubric

    @cached_property
    def outcome(self) -> tuple[Rubric | None, str]:
        try:
            return self.checked(), ""
        except InputError as error:
            return None, str(error).replace("`", "")

    @property
    def rubric(self) -> Rubric | None:
        return self.outcome[0]

    @property
    def problem(self) -> str:
        return self.outcome[1]

    @property
    def faulty(self) -> int | None:
        """The place of the question that the problem names."""
        found = re.match(r"Question (\d+)", self.problem)
        return int(found[1]) - 1 if found else None

    @cached_property
    def primary(self) -> str:
        return typed_design(self.rubric)["primary"] if self.rubric else self.design.get("primary", "")

    @cached_property
    def preset_name(self) -> str:
        """Of the preset that the rubric is, word for word."""
        return next((name for name in PRESETS if preset(name) == self.rubric), "")

    def preset_groups(self) -> dict[str, list[tuple[str, str, str]]]:
        groups = {2: "Two outputs", 1: "One output"}
        return {
            title: [(name, TITLES[name], PRESETS[name]) for name in PRESETS if preset(name).outputs == outputs]
            for outputs, title in groups.items()
            if outputs == self.start.outputs or not self.fixed_outputs
        }

    def answer(self, request: HttpRequest) -> HttpResponseBase | None:
        """To a button that needs less than the whole page."""
        if request.POST.get("edit") == "download" and self.rubric:
            return download([rubric_text(self.rubric)], "rubric.json")
        if "HX-Request" in request.headers:
            response = render(request, "studies/editor/editor.html", {"editor": self})
            return trigger_client_event(response, "edited", after="settle")
        return None
