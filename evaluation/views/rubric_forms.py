"""A rubric's fields as forms, and back."""

from collections.abc import Mapping
from typing import Any

from django import forms

from evaluation.questions.base import BOTH, EACH, Question, key_for
from evaluation.questions.rubric import Rubric, read_rubric
from groundhog_common.web.forms import lines_of

TYPES = {
    "scale": "Scale",
    "preference": "Preference",
    "slider": "Slider",
    "choice": "One choice",
    "ticks": "Tick boxes",
    "text": "Free text",
}
PREFERENCES = {
    "tie": "One of the two, or a tie",
    "forced": "One of the two, with no tie",
    "both-bad": "One of the two, a tie, or both bad",
    "graded": "One of the two by grades, or a tie",
}
PARTS = {"reference": "Show the reference answer open", "grounding": "Show the grounding or fact open"}
NO_LABEL = "(none)"  # an empty line would be taken for a slip

# For each type, the form's name for each field of its own. Types share few, so a change of type loses nothing.
OF_OUTPUTS = {"about": "about", "not_applicable": "not_applicable"}
FIELDS = {
    "preference": {"options": "answers", "grades": "grades"},
    "scale": {"first": "first", "last": "last", "labels": "labels", **OF_OUTPUTS},
    "slider": {"first": "low", "last": "high", "labels": "ends", **OF_OUTPUTS},
    "choice": {"options": "options", **OF_OUTPUTS},
    "ticks": {"options": "options", **OF_OUTPUTS},
    "text": {"about": "about", "required": "required"},
}
BLANK = {"type": "scale", "answers": "tie", "about": EACH, "first": "1", "last": "5", "low": "0", "high": "100"}


def text_area(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "dir": "auto"})


def instructions_field() -> forms.CharField:
    return forms.CharField(
        required=False, max_length=20_000, widget=text_area(4), help_text="Takes Markdown. Name no system here."
    )


class LinesField(forms.CharField):
    def __init__(self, label: str, help_text: str, required: bool = False) -> None:
        super().__init__(label=label, help_text=help_text, required=required, widget=text_area(2))

    def clean(self, value: Any) -> list[str]:
        return ["" if line == NO_LABEL else line for line in lines_of(super().clean(value))]


class DesignForm(forms.Form):
    outputs = forms.TypedChoiceField(
        label="A rater sees",
        coerce=int,
        choices=[(2, "Two outputs side by side"), (1, "One output")],
        widget=forms.RadioSelect,
    )
    reference = forms.BooleanField(label=PARTS["reference"], required=False)
    grounding = forms.BooleanField(label=PARTS["grounding"], required=False)
    instructions = instructions_field()
    based_on = forms.CharField(label="Published design that it follows, if any", required=False, max_length=1000)


class QuestionForm(forms.Form):
    """It has the fields of every type. The stylesheet shows those of the chosen one, and only they are read."""

    type = forms.ChoiceField(choices=TYPES)
    name = forms.CharField(label="Short name", max_length=60, error_messages={"required": "It needs a name."})
    text = forms.CharField(label="What raters are asked", required=False, max_length=1000, widget=text_area(2))
    key = forms.CharField(required=False, widget=forms.HiddenInput)  # only where a file gave its own
    answers = forms.ChoiceField(choices=PREFERENCES)
    grades = LinesField("Grades", "Two to four lines, weakest first. Empty for Slightly better, Better, Much better.")
    first = forms.IntegerField(label="Lowest point")
    last = forms.IntegerField(label="Highest point")
    labels = LinesField("Labels", f"A line for each point or for the two ends, lowest first. {NO_LABEL} skips one.")
    low = forms.IntegerField(label="Lowest value")
    high = forms.IntegerField(label="Highest value")
    ends = LinesField("Labels of the two ends", "A line for each, lowest first.")
    options = LinesField("Options", "One on each line.", required=True)
    about = forms.ChoiceField(label="Asked", choices={EACH: "Of each output", BOTH: "Once, of the two"})
    not_applicable = forms.BooleanField(label="Raters may answer “not applicable”", required=False)
    required = forms.BooleanField(label="Raters must write something", required=False)

    def clean(self) -> None:
        own = FIELDS.get(self.cleaned_data.get("type", ""), {}).values()
        for name in set(self.errors) - {"type", "name", "text", *own}:
            del self.errors[name]

    def type_label(self) -> str:
        return TYPES.get(self["type"].value(), "")

    def rows(self) -> list[tuple[forms.BoundField, list[str]]]:
        """Each field, with the types that have it; with none if all do."""
        return [(field, [t for t in FIELDS if field.name in FIELDS[t].values()]) for field in self.visible_fields()]

    def question(self, outputs: int) -> dict[str, Any]:
        values = self.cleaned_data
        fields = {name: values[name] for name in ("type", "key", "name", "text")}
        fields |= {name: values[field] for name, field in FIELDS[values["type"]].items()}
        if "grades" in fields and fields["options"] != "graded":
            del fields["grades"]
        if outputs == 1:
            fields.pop("about", None)
        return fields


def as_typed(value: object) -> str:
    if isinstance(value, tuple):
        return "\n".join(" ".join(line.splitlines()) or NO_LABEL for line in value)
    if isinstance(value, bool):
        return "on" if value else ""
    return str(value)


def typed_question(question: Question) -> dict[str, str]:
    own = {field: as_typed(getattr(question, name)) for name, field in FIELDS[question.type].items()}
    key = "" if question.key == key_for(question.name) else question.key
    return BLANK | own | {"type": question.type, "key": key, "name": question.name, "text": question.text}


def typed_design(rubric: Rubric) -> dict[str, str]:
    keys = [question.key for question in rubric.questions]
    fields = {name: as_typed(getattr(rubric, name)) for name in ("outputs", "instructions", "based_on")}
    return fields | dict.fromkeys(rubric.show, "on") | {"primary": str(keys.index(rubric.primary_question.key))}


class WordingForm(forms.Form):
    """All that can be corrected once there are ratings."""

    instructions = instructions_field()

    def __init__(self, rubric: Rubric, data: Mapping[str, str] | None) -> None:
        super().__init__(data, initial={"instructions": rubric.instructions})
        self.before = rubric
        for number, question in enumerate(rubric.questions):
            self.fields[f"text-{number}"] = forms.CharField(
                label=question.name, initial=question.text, required=False, max_length=1000, widget=text_area(2)
            )

    def rubric(self) -> Rubric:
        fields = self.before.as_dict() | {"instructions": self.cleaned_data["instructions"]}
        for number, question in enumerate(fields["questions"]):
            question["text"] = self.cleaned_data[f"text-{number}"]
        return read_rubric(fields)
