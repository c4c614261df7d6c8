"""Inviting, revoking and excluding raters."""

from collections.abc import Sequence

from django.core import signing
from django.urls import reverse

from evaluation import deciding, managing, places
from evaluation.models import ExclusionEvent, Rater, Study, StudyState
from groundhog_web.core import limits
from groundhog_web.core.addresses import public_link
from groundhog_web.core.errors import InputError
from groundhog_web.core.text import storable

MOST_AT_ONCE = 1000


def credential(rater: Rater, purpose: str) -> str:
    """Signed, not stored, so that a link can be shown again. Revoking raises the version."""
    return signing.Signer(salt=purpose, sep=".").sign(f"{rater.handle}-{rater.link_version}")


def holder_of(token: str, purpose: str) -> tuple[str, int] | None:
    """The handle and link version that a credential was made for."""
    try:
        handle, version = signing.Signer(salt=purpose, sep=".").unsign(token).split("-")
    except signing.BadSignature:
        return None
    return handle, int(version)


def link(rater: Rater) -> str:
    return public_link(reverse("invite", args=[credential(rater, "invite")]))


def invite(study: Study, names: Sequence[str]) -> list[Rater]:
    """A name that is already invited keeps its link; a revoked one gets a new link."""
    names = list(dict.fromkeys(" ".join(storable(name).split()) for name in names))
    if not 1 <= len(names) <= MOST_AT_ONCE or not all(0 < len(name) <= limits.NAME_CHARACTERS for name in names):
        raise InputError(f"Give from 1 to {MOST_AT_ONCE:,} names, each of 1 to {limits.NAME_CHARACTERS} characters.")
    with places.locked(pk=study.pk):
        study.raters.filter(name__in=names).update(revoked=False)
        return [study.raters.get_or_create(name=name)[0] for name in names]


def revoke(rater: Rater) -> None:
    """The link stops working. The rater's ratings still count."""
    with places.locked(pk=rater.study_id) as study:
        rater.refresh_from_db()
        rater.revoked = True
        rater.link_version += 1
        rater.save()
        places.release(study, rater.assignments.all())
        deciding.stop_if_decided(study)


def exclude(rater: Rater, reason: str, by: str) -> None:
    if not reason.strip():
        raise InputError("Give a reason for the exclusion. It is reported with the results.")
    set_exclusion(rater, storable(reason).strip(), by)


def set_exclusion(rater: Rater, reason: str, by: str) -> None:
    """An empty reason undoes an exclusion. Ratings are never deleted."""
    with places.locked(pk=rater.study_id) as study:
        rater.refresh_from_db()
        if rater.exclusion == reason:
            return
        rater.exclusion = reason
        rater.save()
        ExclusionEvent.objects.create(rater=rater, reason=reason, by=by)
        if reason:
            places.release(study, rater.assignments.all())
        places.settle(study, study.pairs.filter(assignments__rater=rater))
        if study.state == StudyState.DECIDED and not deciding.is_decided(study):
            managing.set_state(study, StudyState.OPEN)
        deciding.stop_if_decided(study)
