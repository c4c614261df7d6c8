"""A practice task as the admin writes it, in the shape of the study's design."""

from typing import Any

from django import forms
from django.http import QueryDict

from evaluation.display.texts import Scene
from evaluation.importing.content import Content
from evaluation.models import Study, TaskKind
from evaluation.questions.answers import Answers
from evaluation.questions.base import EACH, NOT_APPLICABLE, Answer, Question
from evaluation.questions.choice import NONE, Ticks, WithOptions
from evaluation.questions.preference import Preference
from evaluation.questions.scale import Number
from evaluation.studies import practice
from evaluation.views.rubric_forms import text_area

REPLIES, CONVERSATIONS = "replies", "conversations"
TURNS = "One turn on each line, as Name: text."


def possible_answers(question: Question) -> dict[str, tuple[str, Answer]]:
    """By its value in the form, each answer's words and the answer."""
    if isinstance(question, Preference):
        names = ("The first", "The second")
        return {value: (question.in_words(answer, names), answer) for value, answer in question.choices().items()}
    found: dict[str, tuple[str, Answer]] = {}
    if isinstance(question, Number):
        found = {str(point): (question.in_words(point), point) for point in range(question.first, question.last + 1)}
    if isinstance(question, WithOptions):
        found = {number: (option, option) for number, option in question.numbered().items()}
    if isinstance(question, Ticks):
        found[NONE] = "None of these", []
    if question.offers_not_applicable:
        found[NOT_APPLICABLE] = "Not applicable", None
    return found


class PracticeForm(forms.Form):
    questions_since = forms.IntegerField(widget=forms.HiddenInput)
    kind = forms.ChoiceField(label="Raters judge", widget=forms.RadioSelect)
    context = forms.CharField(required=False, widget=text_area(3), help_text=TURNS)
    grounding = forms.CharField(label="Grounding or fact (optional)", required=False, widget=text_area(2))
    reference = forms.CharField(label="Reference answer (optional)", required=False, widget=text_area(2))
    first = forms.CharField(label="The first", widget=text_area(3), help_text=TURNS)
    second = forms.CharField(label="The second", widget=text_area(3), help_text=TURNS)
    speaker = forms.CharField(
        label="Speaker who is judged", required=False, help_text="May be empty if they are called Assistant or Bot."
    )

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        first_tasks = study.tasks.filter(kind=TaskKind.MAIN).order_by("position")
        kind = CONVERSATIONS if first_tasks.values_list("a__conversation", flat=True).first() else REPLIES
        rubric, self.question = study.rubric, study.rubric.primary_question
        self.stale = data is not None and data.get("questions_since") != str(study.questions_since)
        if data is not None and self.stale:
            # An answer to another question must not pass for one to this. The texts stay.
            data = data.copy()
            data["questions_since"] = str(study.questions_since)
            for name in ("answer-0", "answer-1"):
                data.pop(name, None)
        super().__init__(data, initial={"kind": kind, "questions_since": study.questions_since})

        pair = rubric.outputs == 2
        kinds = ("Two replies", "Two whole conversations") if pair else ("A reply", "A whole conversation")
        self.fields["kind"].choices = list(zip((REPLIES, CONVERSATIONS), kinds, strict=True))  # type: ignore[attr-defined]
        for part in {"reference", "grounding"} - set(rubric.show):
            del self.fields[part]
        if not pair:
            del self.fields["second"]
            self.fields["first"].label = "Reply or conversation"
        sides = [" for the first", " for the second"] if pair and self.question.about == EACH else [""]
        self.answer_fields = [f"answer-{place}" for place in range(len(sides))]
        for name, side in zip(self.answer_fields, sides, strict=True):
            self.fields[name] = self.answer_field(f"Your answer{side}: {self.question.name}")
        self.fields["feedback"] = forms.CharField(
            widget=text_area(2),
            help_text="Shown after the rater's answer." + (" Sides are random, so do not name them." if pair else ""),
        )

    def answer_field(self, label: str) -> forms.Field:
        choices = [(value, words) for value, (words, _) in possible_answers(self.question).items()]
        if isinstance(self.question, Ticks):
            return forms.MultipleChoiceField(label=label, choices=choices, widget=forms.CheckboxSelectMultiple)
        return forms.ChoiceField(label=label, choices=[("", "Choose"), *choices])

    def clean(self) -> None:
        if self.stale:
            raise forms.ValidationError(
                "The questions have changed since this page was opened. Give your answer again."
            )
        for name in self.answer_fields:
            given = self.cleaned_data.get(name)
            if isinstance(given, list) and len(given) > 1 and {NONE, NOT_APPLICABLE} & set(given):
                self.add_error(name, "These ticks rule each other out. Take one away.")

    def scene(self) -> Scene:
        values = self.cleaned_data
        context = values["context"] if values["kind"] == REPLIES else ""
        return practice.written_scene(context, values.get("reference", ""), values.get("grounding", ""))

    def contents(self) -> list[Content]:
        values = self.cleaned_data
        texts = [values[name] for name in ("first", "second") if name in values]
        if values["kind"] == REPLIES:
            return texts
        return [practice.written_conversation(text, values["speaker"]) for text in texts]

    def expected(self) -> Answers:
        answers = [self.answer(self.cleaned_data[name]) for name in self.answer_fields]
        return {self.question.key: answers if self.question.about == EACH else answers[0]}

    def answer(self, given: Any) -> Answer:
        possible = possible_answers(self.question)
        if not isinstance(given, list):
            return possible[given][1]
        if given[0] in (NONE, NOT_APPLICABLE):
            return possible[given[0]][1]
        return [option for value, (_, option) in possible.items() if value in given]
