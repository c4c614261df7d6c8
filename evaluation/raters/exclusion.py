"""Takes a rater's ratings out of the results, or puts them back."""

from evaluation.collecting import places, stopping
from evaluation.models import ExclusionEvent, Rater, StudyState
from evaluation.models.reasons import ExclusionCategory
from evaluation.studies import lifecycle
from groundhog_common.errors import InputError
from groundhog_common.text import storable


def exclude(rater: Rater, reason: str, by: str, category: str = ExclusionCategory.OTHER) -> None:
    """The category is published. The reason, in the admin's words, is not."""
    if category not in ExclusionCategory.values or (category == ExclusionCategory.OTHER and not reason.strip()):
        raise InputError("Give a reason for the exclusion: choose one from the list, or write your own.")
    set_exclusion(rater, storable(reason).strip() or ExclusionCategory(category).label, by, category)


def set_exclusion(rater: Rater, reason: str, by: str, category: str = ExclusionCategory.OTHER) -> None:
    """An empty reason undoes an exclusion. Ratings are never deleted."""
    with places.locked(pk=rater.study_id) as study:
        rater.refresh_from_db()
        if rater.exclusion == reason:
            return
        rater.exclusion = reason
        rater.save()
        ExclusionEvent.objects.create(rater=rater, reason=reason, category=category, by=by)
        if reason:
            places.release(study, rater.assignments.all())
        places.settle(study, study.tasks.filter(assignments__rater=rater))
        if study.state == StudyState.DECIDED and not stopping.is_decided(study):
            lifecycle.set_state(study, StudyState.OPEN)
        stopping.stop_if_decided(study)
