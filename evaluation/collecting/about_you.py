"""The questionnaire, which comes between the consent and the first task. Its answers are never shown again."""

from collections.abc import Mapping
from functools import partial

from evaluation.collecting import queries
from evaluation.collecting.question_html import questionnaire_html
from evaluation.collecting.screens import Screen
from evaluation.collecting.submit import QUESTIONS_CHANGED
from evaluation.models import Rater, Study
from evaluation.questions.base import Unanswered


def is_due(study: Study, rater: Rater) -> bool:
    starting = rater.joined and not (rater.served or rater.outcome)
    return starting and rater.questionnaire is None and queries.has_questionnaire(study)


def screen(study: Study, values: Mapping[str, str]) -> Screen:
    questionnaire = study.open_link.questionnaire
    return {
        "template": "join/about_you.html",
        "questions": partial(questionnaire_html, questionnaire, values),  # the template calls it, after the lock
        "questionnaire": questionnaire.version,
    }


def receive(study: Study, rater: Rater, values: Mapping[str, str]) -> Screen | None:
    """None if the rater can go on. Once they have, a second form changes nothing."""
    if not is_due(study, rater):
        return None
    questionnaire = study.open_link.questionnaire
    if values["questionnaire"] != questionnaire.version:
        return screen(study, {}) | {"problem": QUESTIONS_CHANGED}
    try:
        rater.questionnaire = questionnaire.read(values)
    except Unanswered as error:
        return screen(study, values) | {"problem": str(error)}
    rater.save(update_fields=["questionnaire"])
    return None
