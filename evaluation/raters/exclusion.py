"""Takes a rater's ratings out of the results, or puts them back."""

from evaluation.collecting import changes, excluding
from evaluation.models import Rater
from evaluation.models.reasons import ExclusionCategory
from evaluation.raters.invitations import reload
from groundhog_common.errors import InputError
from groundhog_common.text import storable


def exclude(rater: Rater, reason: str, by: str, category: str = ExclusionCategory.OTHER) -> None:
    """The category is published. The reason, in the admin's words, is not."""
    if category not in ExclusionCategory.values or (category == ExclusionCategory.OTHER and not reason.strip()):
        raise InputError("Give a reason for the exclusion: choose one from the list, or write your own.")
    set_exclusion(rater, storable(reason).strip() or ExclusionCategory(category).label, by, category)


def set_exclusion(rater: Rater, reason: str, by: str, category: str = ExclusionCategory.OTHER) -> None:
    """An empty reason undoes an exclusion. Ratings are never deleted."""
    with changes.locked(pk=rater.study_id) as study:
        reload(rater)
        if rater.exclusion != reason:
            excluding.record(study, rater, reason, by, category)
