"""Erases one person, on their request."""

from evaluation.collecting import places
from evaluation.models import Rater, Rating, Study, TaskKind
from evaluation.raters import admission, exclusion, invitations
from evaluation.studies import completion, rounds
from groundhog_common.text import counted, listed
from groundhog_common.web.database import empty_sqlite_log

WHAT_REMAINS = (
    "Backups and exports that were made before now still hold the data, and so do the copies in the home's backups "
    "folder. Delete or replace them; restoring one brings the person back."
)


def other_studies_of(rater: Rater) -> list[str]:
    same = Rater.objects.filter(admission.with_id(rater.own_id))
    others = Study.objects.filter(pk__in=same.values("study")).exclude(pk=rater.study_id)
    return list(others.order_by("name").values_list("name", flat=True))


def erase(rater: Rater) -> str:
    """Returns what to tell the admin. It does not name the person, since a message is stored until it is shown."""
    elsewhere = other_studies_of(rater)
    with places.locked(pk=rater.study_id) as study:
        invitations.reload(rater)
        places.release_all_of(study, [rater.pk])
        ratings = Rating.objects.filter(assignment__rater=rater, assignment__task__kind=TaskKind.MAIN)
        rated = list(ratings.values_list("assignment__task", flat=True))
        erasure = study.erasures.create(ratings=len(rated), **completion.traces_of(study, rater))
        rounds.note_erasure(study, rater)
        study.raters.filter(pk=rater.pk).delete()
        places.settle(study, study.tasks.filter(pk__in=rated))
        exclusion.decide_again(study)
    empty_sqlite_log()
    also = f" The same id is in {listed(elsewhere, 10)} too; erase it there if need be." if elsewhere else ""
    return f"One rater is erased, with {counted(erasure.ratings, 'rating')}.{also} {WHAT_REMAINS}"
