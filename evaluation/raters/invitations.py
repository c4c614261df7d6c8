"""Inviting, renaming, removing and revoking raters."""

from collections.abc import Sequence

from evaluation.collecting import places, stopping
from evaluation.models import DONE, Rater, Study, TaskKind
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.web import sql

MOST_AT_ONCE = 1000


def reload(rater: Rater) -> None:
    """Under the study's lock."""
    try:
        rater.refresh_from_db()
    except Rater.DoesNotExist as error:
        raise InputError("That rater has just been removed or erased.") from error


def checked_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise InputError(f"A rater's name has from 1 to {limits.NAME_CHARACTERS} characters.")
    return name


def invite(study: Study, names: Sequence[str]) -> list[Rater]:
    """A name that is already invited keeps its link; a revoked one gets a new link."""
    names = list(dict.fromkeys(map(checked_name, names)))
    if not 1 <= len(names) <= MOST_AT_ONCE:
        raise InputError(f"Give from 1 to {MOST_AT_ONCE:,} names.")
    with places.locked(pk=study.pk):
        if stranger := study.raters.filter(name__in=names, share__isnull=False).first():
            raise InputError(f"Someone named {stranger.name} has joined by the open link. Choose another name.")
        study.raters.filter(name__in=names).update(revoked=False)
        known = set(study.raters.filter(name__in=names).values_list("name", flat=True))
        for name in names:
            if name not in known:
                sql.insert(Rater(study=study, name=name))
    by_name = {rater.name: rater for rater in study.raters.filter(name__in=names)}
    return [by_name[name] for name in names if name in by_name]


def rename(rater: Rater, name: str) -> None:
    """The link and the ratings stay theirs."""
    name = checked_name(name)
    with places.locked(pk=rater.study_id) as study:
        if study.raters.filter(name=name).exclude(pk=rater.pk).exists():
            raise InputError(f"There is already a rater named {name!r}.")
        study.raters.filter(pk=rater.pk).update(name=name)
        places.save_changes(study)


def has_answered(rater: Rater) -> bool:
    answered = rater.assignments.filter(state__in=DONE)
    return answered.exclude(task__kind=TaskKind.PRACTICE).exists()


def remove(rater: Rater) -> None:
    with places.locked(pk=rater.study_id) as study:
        if rater.joined:
            raise InputError(
                f"{rater.name} joined by the open link, and their consent is on record. Erase them instead."
            )
        if has_answered(rater):
            raise InputError(
                f"{rater.name} has answered {study.rubric.task_noun}s, so they cannot be removed. "
                "Revoke or exclude them, or erase them if they ask for it."
            )
        places.release_all_of(study, [rater.pk])
        study.raters.filter(pk=rater.pk).delete()
        stopping.stop_if_decided(study)


def revoke(rater: Rater) -> None:
    """The link stops working. The rater's ratings still count."""
    with places.locked(pk=rater.study_id) as study:
        reload(rater)
        rater.revoked = True
        rater.link_version += 1
        rater.save()
        places.release_all_of(study, [rater.pk])
        stopping.stop_if_decided(study)


def let_back_in(rater: Rater) -> None:
    """After revoking. Their old link stays dead."""
    with places.locked(pk=rater.study_id) as study:
        study.raters.filter(pk=rater.pk).update(revoked=False)
