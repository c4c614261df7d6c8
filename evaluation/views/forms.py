import re
from typing import Any

from django import forms

from evaluation.importing.batch import Batch
from evaluation.models import Study
from evaluation.studies import runs
from evaluation.studies.options import OPTIONS
from groundhog_common.files import File
from groundhog_common.web.folders import FolderField
from groundhog_common.web.forms import FilesField, lines_of, read_upload

# The design may change while a form is open, so these say "task", which fits a pair and one output alike.
LABELS = {
    "ratings_per_pair": "Ratings per task",
    "percent_twice": "Percent of tasks rated twice",
    "rater_cap": "Most tasks per rater",
}
HELP = {
    "ratings_per_pair": "Each from a different rater. More dialogues tell you more than more ratings per task.",
    "percent_twice": "With one rating per task, this is what measures agreement.",
    "check_every": "Tasks, such as 20. A check has one right answer. Empty for none.",
    "stop_when_decided": "For two systems and a primary preference: closes once one is clearly preferred.",
}


class SourcesForm(forms.Form):
    uploads = FilesField(
        required=False,
        label="Outputs files",
        help_text="CSV, TSV, XLSX, JSON, JSONL, Parquet or lines of text, packed or not. Several are joined by id.",
    )
    folder = FolderField(required=False, label="Or a folder of them")
    runs = forms.MultipleChoiceField(required=False, label="Generation runs", widget=forms.CheckboxSelectMultiple)
    true_reply = forms.BooleanField(required=False, label="Let the dialogue's true reply compete with the runs")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(run.name, f"{run.name} (on {run.corpus.name})") for run in runs.finished_runs()]
        self.fields["runs"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["runs"], self.fields["true_reply"]

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.get(name) for name in ("uploads", "folder", "runs")):
            raise forms.ValidationError("Choose a file, a folder or runs to take the replies from.")

    def batch(self) -> Batch:
        folder = [File(path.name, upload.read(), str(path)) for path, upload in self.cleaned_data["folder"]]
        return Batch.of(map(read_upload, self.cleaned_data["uploads"]), folder)

    def chosen_runs(self) -> dict[str, Any]:
        return {"runs": self.cleaned_data.get("runs", []), "true_reply": self.cleaned_data.get("true_reply", False)}


class OptionsForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = OPTIONS
        labels, help_texts = LABELS, HELP


class ListField(forms.CharField):
    """Names with commas, semicolons or line breaks between them."""

    def clean(self, value: Any) -> list[str]:
        return lines_of(re.sub("[,;，、]", "\n", super().clean(value)))


class NewStudyForm(forms.ModelForm):
    name = forms.CharField(
        label="Name of the study", help_text="Raters never see it.", widget=forms.TextInput({"form": "draft"})
    )
    size = forms.IntegerField(
        label="Tasks", min_value=1, required=False, help_text="Pairs, or single outputs. Empty for the usual number."
    )
    hide = ListField(
        label="Further words to hide",
        required=False,
        help_text="With commas between them. Systems, their families and their makers are hidden already.",
    )
    field_order = ["name", "size"]

    class Meta:
        model = Study
        fields = (*OPTIONS, "find_best", "seed")
        labels, help_texts = LABELS, HELP


class CopyForm(forms.Form):
    name = forms.CharField(label="Name of the copy")
    size = forms.IntegerField(label="Tasks", min_value=1, required=False, help_text="Empty for all of them.")
    hide = ListField(label="Further words to hide", required=False, help_text="With commas between them.")


class InviteForm(forms.Form):
    names = ListField(label="Names, with commas or line breaks between them", widget=forms.Textarea({"rows": 3}))


class RatingsFileForm(forms.Form):
    file = forms.FileField(label="Ratings file", help_text="CSV, TSV, XLSX, JSON, JSONL or Parquet, packed or not.")
    primary = forms.CharField(
        label="Primary question",
        required=False,
        max_length=200,
        help_text="Its name. Left empty, it is the preference, or else Overall, or else the first scale.",
    )
    judge = forms.FileField(
        label="A judge's verdicts or a metric's scores",
        required=False,
        help_text="Optional, in the same layout. They are compared with the raters, and never counted among them.",
    )


class AnalysisForm(forms.Form):
    """What can be changed once the files are in."""

    primary = RatingsFileForm.base_fields["primary"]
    by = forms.ChoiceField(label="Break the results down by", required=False)
    epsilon = forms.CharField(
        required=False, max_length=20, help_text="For the alternative annotator test: 0.2, or 0.1 for a crowd."
    )

    def __init__(self, typed: dict[str, str], tags: list[str], *, has_judges: bool) -> None:
        super().__init__(initial=typed)
        self.fields["by"].choices = [("", "Nothing"), *((tag, tag) for tag in tags)]  # type: ignore[attr-defined]
        if not tags:
            del self.fields["by"]
        if not has_judges:
            del self.fields["epsilon"]
