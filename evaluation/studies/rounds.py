"""How each round stands, and what it takes to begin another."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F
from django.shortcuts import get_object_or_404
from django.utils import timezone

from evaluation.collecting import changes, places
from evaluation.models import ExclusionEvent, Rater, Rating, Round, Step, Study, StudyState, Task, TaskKind
from evaluation.stats.design import CLOSED_EARLY, COMPLETE, DISAGREEMENTS, MOST_ROUNDS, RUNNING, RoundPlan
from evaluation.studies import completion, lifecycle
from groundhog_common.errors import InputError
from groundhog_common.web.pacing import Walk


def planned_rounds(study: Study) -> list[Round]:
    """Those that are analysed. All tasks of a study that finds the best are of its first."""
    found = list(study.rounds.exclude(kind=DISAGREEMENTS).order_by("number"))
    return found[:1] if study.find_best else found


def plans_of(study: Study) -> tuple[RoundPlan, ...]:
    rounds = planned_rounds(study)
    return tuple(RoundPlan(one.number, one.kind, *standing_of(study, one)) for one in rounds)  # type: ignore[arg-type]


def standing_of(study: Study, one: Round) -> tuple[str, int]:
    """Its status, and how many raters were excluded after its end."""
    if one.sealed_at:
        return one.status, taken_out_after_the_end(study, one)
    if study.round_count == 1 or study.find_best:
        status = completion.status_of(study)
        return status, completion.excluded_after_the_end(study, status)
    if not one.tasks.filter(filled__lt=F("needed")).exists():
        return COMPLETE, 0
    if not study.ended:
        return RUNNING, 0
    if completion.empty_places_were_tried(study, one.tasks.all()):
        return COMPLETE, completion.emptied_since_last_rating(study)
    return CLOSED_EARLY, 0


def taken_out_after_the_end(study: Study, one: Round) -> int:
    """Raters, of a sealed round."""
    gone = Rating.objects.filter(assignment__task__round=one, after_round=False, counted=False)
    excluded = set(gone.values_list("assignment__rater", flat=True)) - set(one.excluded_before_end)
    return len(excluded) + one.erased_after_end


def rated_in(rater: Rater) -> list[int]:
    """The ids of the rounds whose results have, or had, some of their ratings."""
    theirs = Rating.objects.filter(assignment__rater=rater, after_round=False)
    return list(theirs.values_list("assignment__task__round", flat=True).distinct())


def note_erasure(study: Study, rater: Rater, rounds: list[int]) -> None:
    """Each sealed round that loses some ratings goes on saying so."""
    for one in study.rounds.filter(pk__in=rounds).exclude(sealed_at=None):
        one.erased_after_end += rater.pk not in one.excluded_before_end
        one.save(update_fields=["erased_after_end"])


def overview(study: Study) -> list[dict[str, Any]]:
    statuses = {plan.number: plan.status for plan in plans_of(study)}
    rows = study.rounds.order_by("number").values("number", "kind", "size", "systems", "extra")
    return [row | {"status": statuses.get(row["number"], "")} for row in rows]


def next_step(study: Study) -> str:
    """After a round has begun. `study` is as it was before."""
    if study.state == StudyState.PAUSED:
        return "The study is paused; resume it for raters to get the new tasks."
    reopened = "The study is open again. " if study.ended else ""
    cap = f" Nobody gets more than {study.rater_cap:,} in all, so the cap may need raising." if study.rater_cap else ""
    return f"{reopened}Invited raters get the new tasks through the links that they have.{cap}"


def check_can_begin(study: Study, seen: int | None = None) -> None:
    """`seen` is the number of rounds that the admin knew of, which keeps a second click from adding a second."""
    if seen not in (None, study.round_count):
        raise InputError("Nothing was added: the study has had another round in the meantime. Look at it first.")
    if study.round_count >= MOST_ROUNDS:
        raise InputError(f"A study may have up to {MOST_ROUNDS} rounds.")
    if study.stop_when_decided and study.round_count == 1:
        if not lifecycle.has_ratings(study):
            raise InputError("This study stops when it is decided. Add to it once it has stopped, or turn that off.")
        if completion.status_of(study) == RUNNING:
            raise InputError("This study stops when it is decided. Add to it once it has stopped, or close it first.")


class Sealing:
    """Of the rounds that have ended. From then on their results change only if a rater is excluded or erased.

    How they stand is read first, without the study's lock.
    """

    def __init__(self, pk: int, *, wanted: bool = True) -> None:
        self.study = study = changes.whole(get_object_or_404(Study, pk=pk))
        self.read_at, self.ended = history_of(study), list[Round]()
        self.wanted = wanted and lifecycle.has_ratings(study)
        if not self.wanted:
            return
        excluded = set(study.raters.exclude(exclusion="").values_list("pk", flat=True))
        lately, erased = set(completion.excluded_since_last_rating(study)), completion.erased_since_last_rating(study)
        for one in planned_rounds(study):
            status, taken_out = (RUNNING, 0) if one.sealed_at else standing_of(study, one)
            if status != RUNNING:
                one.status, one.erased_after_end = status, len(erased) if taken_out else 0
                one.excluded_before_end = sorted(excluded - lately if taken_out else excluded)
                self.ended.append(one)

    def steps(self) -> Iterator[Step]:
        study = self.study
        if self.wanted and study.ended:
            yield changes.walk("release", study.raters.count(), everyone=True)
        if self.wanted and (self.ended or study.ended):
            yield changes.walk("seal", study.task_count, rounds=[one.pk for one in self.ended])

    def begin(self, study: Study) -> None:
        """Under the study's lock, with a change that has its steps."""
        if history_of(study) != self.read_at:
            raise InputError("Nothing was added: the study's state or its exclusions changed just now. Try again.")
        for one in self.ended:
            one.sealed_at = timezone.now()
            one.save(update_fields=["sealed_at", "status", "excluded_before_end", "erased_after_end"])


def history_of(study: Study) -> tuple[object, ...]:
    """All that can undo a round's end, or change its plan."""
    exclusions = ExclusionEvent.objects.filter(rater__study=study).count()
    return (
        study.state,
        study.round_count,
        study.ratings_per_pair,
        study.percent_twice,
        exclusions,
        study.erasures.count(),
    )


def seal_some(study: Study, walk: Walk, rounds: list[int]) -> None:
    ids = walk.next(study.tasks.filter(kind=TaskKind.MAIN), "position", places.weight_in_settling("needed"))
    if study.ended:
        places.drop_empty_extras(study, Task.objects.filter(pk__in=ids, sealed=True))
    of_ended = [pk for pk, in_round in Task.objects.filter(pk__in=ids).values_list("pk", "round") if in_round in rounds]
    places.seal(study, Task.objects.filter(pk__in=of_ended))


def begin(study: Study, kind: str, size: int, **facts: Any) -> Round:
    study.round_count += 1
    places.save_changes(study, "round_count")
    return study.rounds.create(number=study.round_count, kind=kind, size=size, seed=study.seed, **facts)


def open_again(study: Study) -> None:
    """A paused study stays paused."""
    if study.ended:
        lifecycle.set_state(study, StudyState.OPEN)
