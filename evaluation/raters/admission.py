"""Who may join by a study's open link, and admitting them. Nothing is stored about a person before `admit`."""

import math
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, Max, Q, QuerySet, Sum
from django.utils import timezone

from evaluation.collecting import gate, places, shares, stopping
from evaluation.collecting.endings import Reason
from evaluation.models import OpenLink, Rater, StudyState
from evaluation.raters import queries
from evaluation.studies import links
from groundhog_common.text import digest
from groundhog_common.web import sql
from groundhog_common.web.pacing import PORTION

MOST_ID_CHARACTERS = 64
ID = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.@+-]{{0,{MOST_ID_CHARACTERS - 1}}}")
PLACEHOLDER = re.compile(r"[{}%$\[\]<>]|^$|^X{3,}$|^PROLIFIC_PID$|^SURVEY_CODE$")
LONGEST_READING = timedelta(minutes=15)  # of the consent; a tab that was open for longer was left alone


class BadId(Exception):
    """Its message is for the rater."""


class Person(NamedTuple):
    identity: str  # the same person always has the same
    platform_id: str = ""

    @classmethod
    def of_form(cls, key: str) -> "Person":
        """Without a platform. The consent form has a random key, so that sending it twice admits one person."""
        return cls(f"form {digest(key)}")


def person_with_id(values: Sequence[str]) -> Person | None:
    """None for a preview. A platform may add its parameter beside a placeholder that it has left unfilled."""
    ids = {value.strip() for value in values if not PLACEHOLDER.search(value.strip())}
    if len(ids) > 1:
        raise BadId("This address has two different ids in it.")
    if not ids:
        return None
    (given,) = ids
    if not ID.fullmatch(given):
        raise BadId(f"An id has up to {MOST_ID_CHARACTERS} letters, digits and the signs . _ @ + -")
    return Person(given.lower(), given)


def known(link: OpenLink, person: Person) -> Rater | None:
    return queries.rater_with_identity(link.study, person.identity)


def is_full(link: OpenLink) -> bool:
    return queries.admitted_count(link.study) >= links.most_raters(link)


def work_left_for(link: OpenLink) -> int:
    """How many more people the free places need, at the least."""
    free = link.study.tasks.filter(free__gt=0).aggregate(all=Sum("free", default=0), most=Max("free", default=0))
    return max(math.ceil(free["all"] / links.share_size(link)), free["most"])


def with_id(platform_id: str) -> Q:
    """A condition on raters. An invited one may have been named by their id."""
    return Q(identity=platform_id.lower()) | Q(name__iexact=platform_id, share=None)


def took_part_before(link: OpenLink, person: Person) -> bool:
    if not (person.platform_id and queries.shuts_out_any(link)):
        return False
    return Rater.objects.filter(with_id(person.platform_id), study__in=link.shut_out.all()).exists()


def away(link: OpenLink) -> QuerySet[Rater]:
    """Those whose share a newcomer may get."""
    return places.holders(link.study).filter(seen_at__lt=places.active_since(link.study))


def obstacle(link: OpenLink, person: Person) -> Reason | None:
    study = link.study
    if took_part_before(link, person):
        return Reason.TOOK_PART_BEFORE
    if study.ended or study.complete or is_full(link):
        return Reason.NO_WORK
    if study.state == StudyState.PAUSED or not (queries.has_free_tasks(study) or away(link).exists()):
        return Reason.NO_WORK_NOW
    return None


def admit(link: OpenLink, person: Person, arrived_at: datetime) -> Rater | Reason:
    """Call it under the study's lock, for someone who has agreed to the link's consent and is not known."""
    study, share = link.study, links.share_size(link)
    if reason := obstacle(link, person):
        return reason
    make_room(link, share)
    if study.ended or not queries.has_free_tasks(study):  # late ratings took the places that came free
        return obstacle(link, person) or Reason.NO_WORK_NOW
    now = timezone.now()
    rater = Rater(study=study, identity=person.identity, platform_id=person.platform_id)
    rater.pass_mark = link.pass_mark if link.pass_mark and gate.marked_tasks(study) else None
    rater.consent, rater.consented_at, rater.seen_at = link.consent, now, now
    rater.arrived_at = min(max(arrived_at, now - LONGEST_READING), now)
    rater.name = person.platform_id or f"guest-{rater.handle[:8]}"
    if queries.name_is_taken(study, rater.name):  # an invited rater's, who is someone else
        rater.name = f"{rater.name} ({rater.handle[:8]})"
    sql.insert(rater)
    rater.share = shares.reserve(study, rater, share)
    rater.share_checks = shares.checks_in(study, rater.share)
    sql.update(rater, "share", "share_checks")
    return rater


def make_room(link: OpenLink, share: int) -> None:
    """Frees the shares of people who are away, once other work runs short. Whoever comes back takes what is left."""
    study = link.study
    while not queries.has_free_tasks(study, share):
        if not (gone := list(away(link).values_list("pk", flat=True)[: max(PORTION // share, 1)])):
            return
        places.release_all_of(study, gone)
        stopping.stop_if_decided(study)


def count_decline(link: OpenLink) -> None:
    OpenLink.objects.filter(pk=link.pk).update(declines=F("declines") + 1)
