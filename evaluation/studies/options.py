"""A study's settings, and which of them go together."""

from evaluation.models import Study
from evaluation.questions.preference import Preference
from groundhog_common.errors import InputError
from groundhog_common.web.forms import check_fields

FIXED_BY_RATINGS = ("ratings_per_pair", "percent_twice", "stop_when_decided", "markdown", "exclude_after")
OPTIONS = (
    *("ratings_per_pair", "percent_twice", "stop_when_decided", "markdown"),
    *("rater_cap", "check_every", "exclude_after"),
)


def fixed_by_ratings(study: Study) -> tuple[str, ...]:
    """How often checks come is part of a rule on failing them."""
    return (*FIXED_BY_RATINGS, "check_every") if study.exclude_after else FIXED_BY_RATINGS


def check_options(study: Study, systems: int, *, has_checks: bool) -> None:
    check_fields(study, exclude=["name"])
    rubric = study.rubric
    if study.percent_twice and study.ratings_per_pair > 1:
        raise InputError(f"Choose either several ratings per {rubric.task_noun} or a share rated twice, not both.")
    if study.find_best and (systems < 3 or not isinstance(rubric.primary_question, Preference)):
        raise InputError(
            "Finding the best takes three or more systems, and a preference as the primary question. A study of two "
            "can stop when decided."
        )
    if study.stop_when_decided and systems != 2 and study.round_count == 1:
        raise InputError("Only a study of two systems can stop when decided.")
    if study.stop_when_decided and not isinstance(rubric.primary_question, Preference):
        raise InputError("Only a study whose primary question is a preference can stop when decided.")
    if study.exclude_after and not study.check_every:
        raise InputError("A rule on failed checks needs attention checks. Say how often they come.")
    if study.check_every and not has_checks:
        raise InputError("Attention checks need two or more dialogues with different, non-empty replies.")
