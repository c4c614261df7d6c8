import re
from typing import Any

from django import forms

from evaluation.models import Study
from evaluation.questions.rubric import MOST_QUESTIONS, Rubric, read_rubric
from evaluation.stats.records import EQUAL, A, B
from evaluation.studies import runs
from evaluation.studies.options import OPTIONS
from groundhog_common.web.forms import FilesField, lines_of


class SourcesForm(forms.Form):
    uploads = FilesField(
        required=False,
        label="Outputs files",
        help_text="CSV, TSV, XLSX, JSON or JSONL. Several files are joined by id.",
    )
    runs = forms.MultipleChoiceField(required=False, label="Generation runs", widget=forms.CheckboxSelectMultiple)
    true_reply = forms.BooleanField(required=False, label="Let the dialogue's true reply compete with the runs")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(run.name, f"{run.name} (on {run.corpus.name})") for run in runs.finished_runs()]
        self.fields["runs"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["runs"], self.fields["true_reply"]

    def clean(self) -> None:
        if not self.errors and not self.cleaned_data.get("uploads") and not self.cleaned_data.get("runs"):
            raise forms.ValidationError("Choose a file, or runs, to take the replies from.")


class OptionsForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = OPTIONS


class ListField(forms.CharField):
    """Names with commas, semicolons or line breaks between them."""

    def clean(self, value: Any) -> list[str]:
        return lines_of(re.sub("[,;，、]", "\n", super().clean(value)))


class NewStudyForm(forms.ModelForm):
    name = forms.CharField(help_text="Raters never see it.")
    size = forms.IntegerField(label="Pairs", min_value=1, required=False, help_text="Empty for the usual size.")
    hide = ListField(
        label="Further words to hide",
        required=False,
        help_text="With commas between them. Systems, their families and their makers are hidden already.",
    )
    field_order = ["name", "size"]

    class Meta:
        model = Study
        fields = (*OPTIONS, "seed")


class CopyForm(forms.Form):
    name = forms.CharField(label="Name of the copy")
    size = forms.IntegerField(label="Pairs", min_value=1, required=False, help_text="Empty for all of them.")
    hide = ListField(label="Further words to hide", required=False, help_text="With commas between them.")


class InviteForm(forms.Form):
    names = ListField(label="Names, with commas or line breaks between them", widget=forms.Textarea({"rows": 3}))


class RatingsFileForm(forms.Form):
    file = forms.FileField(label="Ratings file", help_text="CSV, TSV, XLSX, JSON or JSONL, with a row for each rating.")
    primary = forms.CharField(
        label="Primary question",
        required=False,
        max_length=200,
        help_text="Its name. Left empty, it is the preference, or else Overall, or else the first scale.",
    )


class PracticeForm(forms.Form):
    context = forms.CharField(widget=forms.Textarea({"rows": 3}), help_text="One turn on each line, as Name: text.")
    reply_a = forms.CharField(label="First reply", widget=forms.Textarea({"rows": 2}))
    reply_b = forms.CharField(label="Second reply", widget=forms.Textarea({"rows": 2}))
    expected = forms.TypedChoiceField(
        label="Better reply", coerce=int, choices=[(A, "The first"), (B, "The second"), (EQUAL, "Neither: equal")]
    )
    feedback = forms.CharField(
        widget=forms.Textarea({"rows": 2}), help_text="Shown after the answer. Sides are random, so do not name them."
    )


class InstructionsForm(forms.Form):
    instructions = forms.CharField(widget=forms.Textarea({"rows": 4}), required=False, max_length=20_000)


class CriterionForm(forms.Form):
    name = forms.CharField(max_length=60)
    definition = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 3}))
    labels = forms.CharField(
        label="Points, lowest first, one on each line", max_length=1000, widget=forms.Textarea({"rows": 3})
    )
    first = forms.TypedChoiceField(label="Counted from", coerce=int, choices=[(0, "0"), (1, "1")], initial=0)


CriteriaForms = forms.formset_factory(
    CriterionForm, extra=1, can_delete=True, can_delete_extra=False, max_num=MOST_QUESTIONS, absolute_max=MOST_QUESTIONS
)


class RubricForms:
    def __init__(self, rubric: Rubric, data: Any = None) -> None:
        rows = [criterion | {"labels": "\n".join(criterion["labels"])} for criterion in rubric.criteria()]
        self.head = InstructionsForm(data, initial={"instructions": rubric.instructions})
        self.criteria = CriteriaForms(data, initial=rows)

    def rubric(self) -> Rubric | None:
        if not (self.head.is_valid() and self.criteria.is_valid()):
            return None
        rows = [row for form in self.criteria if (row := form.cleaned_data) and not row.get("DELETE")]
        criteria = [row | {"labels": lines_of(row["labels"])} for row in rows]
        return read_rubric({"instructions": self.head.cleaned_data["instructions"], "criteria": criteria})
