"""What an admin does to a study once it exists."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q, Sum
from django.shortcuts import get_object_or_404

from evaluation.collecting import changes, corrections, places, stopping
from evaluation.models import Assignment, Rating, Step, Study, StudyState, Task, TaskKind
from evaluation.studies import planning
from evaluation.studies.options import check_options, fixed_by_ratings
from groundhog_common.errors import InputError
from groundhog_common.web.pacing import Walk, portions

LOCKED = "cannot change once there is a rating. Copy the study to try another design."
NAMES = {"exclude_after": "the rule on failed checks", "check_every": "with a rule on failing them, the rate of checks"}
PLANNED_BY = {"ratings_per_pair", "percent_twice"}
PLANNED_AT_A_TIME = 1000


def has_ratings(study: Study) -> bool:
    """Answers to practice tasks enter no result, so they fix nothing."""
    return Rating.objects.filter(assignment__study=study).exclude(assignment__task__kind=TaskKind.PRACTICE).exists()


def change_options(pk: int, state: str | None = None, **options: Any) -> Study:
    """All of it, or nothing."""
    wanted = changes.whole(get_object_or_404(Study, pk=pk))
    plans_anew = bool(PLANNED_BY & set(set_options(wanted, options)))
    with (
        changes.prepared(wanted, "Planning the ratings", plan_steps(wanted)) if plans_anew else changes.locked(pk=pk)
    ) as study:
        changed = set_options(study, options)
        if PLANNED_BY & set(changed) and not (plans_anew and study.task_count == wanted.task_count):
            raise InputError("Nothing was saved: someone else has changed the study just now. Look at it first.")
        places.save_changes(study, *changed)
        if state is not None:
            move_to(study, state)
        if "rater_cap" in changed:
            changes.begin(study, "Applying the cap", [changes.walk("admit-within-cap", assignments_in(study))])
    study.refresh_from_db()
    return study


def set_options(study: Study, options: dict[str, Any]) -> list[str]:
    """Returns the names of those that differ. It saves nothing."""
    changed = [name for name, value in options.items() if getattr(study, name) != value]
    fixed = [name for name in changed if name in fixed_by_ratings(study)]
    if fixed and has_ratings(study):
        setting = NAMES.get(fixed[0]) or fixed[0].replace("_", " ").replace("pair", study.rubric.task_noun)
        raise InputError(f"Nothing was saved: {setting} {LOCKED}")
    if "stop_when_decided" in changed and study.round_count > 1:
        raise InputError("Nothing was saved: only a study of one round can be set to stop when decided.")
    for name in changed:
        setattr(study, name, options[name])
    if changed:
        check_options(study, study.systems.count(), has_checks=study.tasks.filter(kind=TaskKind.CHECK).exists())
    return changed


def plan_steps(study: Study) -> Iterator[Step]:
    for one in study.rounds.filter(sealed_at=None).only("pk"):
        tasks = list(one.tasks.order_by("position").values_list("pk", "item__dialogue", "a__system", "b__system"))
        sizes = planning.places_for(study, range(len(tasks)), [task[1] for task in tasks], [task[2:] for task in tasks])
        rows = sorted((task[0], *size) for task, size in zip(tasks, sizes, strict=True))
        yield from (changes.step("plan", rows=some) for some in portions(rows, most=PLANNED_AT_A_TIME))


def assignments_in(study: Study) -> int:
    return study.raters.aggregate(served=Sum("served", default=0))["served"]


def some_assignments(study: Study, walk: Walk) -> list[int]:
    """In the order in which they were given, and few enough that their tasks can be settled in one turn."""
    return walk.next(study.assignments.all(), weight=places.weight_in_settling("task__needed"))


def admit_some_within_cap(study: Study, walk: Walk) -> None:
    """Ratings that passed the old cap count as far as the new one has room for them."""
    over = Rating.objects.filter(assignment__task__kind=TaskKind.MAIN, over_cap=True)
    found = over.filter(assignment__in=some_assignments(study, walk))
    for rater in study.raters.filter(pk__in=found.values("assignment__rater")):
        own = list(over.filter(assignment__rater=rater).order_by("pk").values_list("pk", flat=True))
        room = len(own) if study.rater_cap is None else max(study.rater_cap - (rater.rated - len(own)), 0)
        Rating.objects.filter(pk__in=own[:room]).update(over_cap=False)
        places.settle(study, Task.objects.filter(assignments__rating__in=own[:room]))


def change_state(pk: int, state: str) -> Study:
    return change_options(pk, state)


def move_to(study: Study, state: str) -> None:
    if state not in (StudyState.OPEN, StudyState.PAUSED, StudyState.CLOSED):
        raise InputError("A study can be set to open, paused or closed.")
    if study.state == StudyState.DECIDED:
        raise InputError("This study stopped because it was decided. To collect more ratings, add to it or copy it.")
    set_state(study, state)


def set_state(study: Study, state: str) -> None:
    had_ended, reopens = study.ended, study.ended and state in (StudyState.OPEN, StudyState.PAUSED)
    # Until what came while it was closed has been counted, those places must not be given out.
    study.state = StudyState.PAUSED if reopens else state
    places.save_changes(study, "state")
    if reopens:
        steps = [changes.walk("count-waiting", assignments_in(study))]
        steps += [changes.walk("apply-rule", study.raters.count())] if study.exclude_after else []
        changes.begin(study, "Opening the study again", [*steps, changes.step("set-state", state=state)])
    elif study.ended and not had_ended:
        stopping.let_go(study)


def count_some_waiting(study: Study, walk: Walk) -> None:
    """What came while the study was closed."""
    ids = some_assignments(study, walk)
    waiting = Rating.objects.filter(Q(after_close=True) | Q(late=True, counted=False), assignment__in=ids)
    tasks = list(Task.objects.filter(pk__in=waiting.values("assignment__task")))
    waiting.update(after_close=False)
    corrections.apply_waiting(study, ids)
    places.settle(study, tasks)
    Assignment.objects.filter(pk__in=ids, skipped_after_close=True).update(skipped_after_close=False)


def decide_again(study: Study) -> None:
    """After ratings were taken out or put back."""
    if study.state == StudyState.DECIDED and not stopping.is_decided(study):
        set_state(study, StudyState.OPEN)
