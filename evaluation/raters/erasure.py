"""Erases one person, on their request."""

from evaluation.collecting import changes, excluding, places
from evaluation.models import Rater, Rating, Study, Task, TaskKind
from evaluation.raters import admission, invitations
from evaluation.studies import completion, deleting, rounds
from groundhog_common.text import counted, listed
from groundhog_common.web.database import empty_sqlite_log
from groundhog_common.web.pacing import Walk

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
    # From here on they add nothing, so what they have given can be read without the lock.
    invitations.revoke(rater)
    study = changes.whole(Study.objects.get(pk=rater.study_id))
    ratings = Rating.objects.filter(assignment__rater=rater, assignment__task__kind=TaskKind.MAIN).count()
    traces, in_rounds = completion.traces_of(study, rater), rounds.rated_in(rater)
    with changes.locked(pk=study.pk) as study:
        invitations.reload(rater)
        study.erasures.create(ratings=ratings, **traces)
        rounds.note_erasure(study, rater, in_rounds)
        steps = [changes.walk("erase-answers", rater.served, pk=rater.pk), changes.step("erase-rater", pk=rater.pk)]
        changes.begin(study, "Erasing a rater", [*steps, changes.step("decide-again")])
    changes.finish(study.pk)  # the answer says that they are gone
    empty_sqlite_log()
    also = f" The same id is in {listed(elsewhere, 10)} too; erase it there if need be." if elsewhere else ""
    return f"One rater is erased, with {counted(ratings, 'rating')}.{also} {WHAT_REMAINS}"


def erase_some(study: Study, walk: Walk, pk: int) -> None:
    ids = excluding.some_assignments(Rater(pk=pk), walk)
    tasks = list(Task.objects.filter(assignments__in=ids))
    deleting.delete_assignments(ids)
    places.settle(study, tasks)


def erase_the_rest(study: Study, pk: int) -> None:
    study.raters.filter(pk=pk).delete()
