"""A rubric as raters read it, in their instructions."""

from functools import lru_cache

from django import template
from django.utils.safestring import SafeString, mark_safe

from evaluation.display.markdown import markdown_html
from evaluation.questions.base import Question
from evaluation.questions.choice import Choice, Ticks, WithOptions
from evaluation.questions.preference import Preference
from evaluation.questions.rubric import Rubric
from evaluation.questions.scale import Number, Scale

register = template.Library()


@register.filter
@lru_cache(maxsize=64)
def instructions_html(text: str) -> SafeString:
    return mark_safe(markdown_html(text))


@register.filter
def defined_questions(rubric: Rubric) -> list[Question]:
    """The only preference goes by no name on the page, so it is not listed under one."""
    unnamed = rubric.preferences if len(rubric.preferences) == 1 else []
    return [question for question in rubric.questions if question not in unnamed]


@register.filter
def ends(question: Number) -> str:
    return f"{question.words_for(question.first)} to {question.words_for(question.last)}"


@register.filter
def possible_answers(question: Question) -> str:
    if isinstance(question, Scale) and len(question.labels) > question.span:
        answers = [f"{point}\N{NO-BREAK SPACE}{label}" for point, label in question.points]
    elif isinstance(question, Number):
        answers = [f"From {ends(question)}"]
    elif isinstance(question, WithOptions):
        answers = list(question.options)
    else:
        return ""
    return " · ".join([*answers, "Not applicable"] if question.not_applicable else answers)


@register.filter
def kinds_of_keys(rubric: Rubric) -> set[str]:
    """Which sentences of rate/keys.html are true of it."""
    kinds: set[str] = set()
    for question in rubric.questions:
        kinds.add("digit" if isinstance(question, Preference | Scale | Choice) else question.type)
        if isinstance(question, Choice | Ticks) and len(question.options) > 9:
            kinds.add("letter")
        if isinstance(question, Scale) and (question.first < 0 or question.last > 9):
            kinds.add("number")
        if question.offers_not_applicable:
            kinds.add("not_applicable")
    return kinds
