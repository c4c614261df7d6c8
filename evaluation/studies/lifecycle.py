"""What an admin does to a study once it exists."""

from typing import Any

from django.db.models import Q

from evaluation.collecting import corrections, excluding, places, stopping
from evaluation.models import Rating, Study, StudyState, Task, TaskKind
from evaluation.studies.options import check_options, fixed_by_ratings
from groundhog_common.errors import InputError

LOCKED = "cannot change once there is a rating. Copy the study to try another design."
NAMES = {"exclude_after": "the rule on failed checks", "check_every": "with a rule on failing them, the rate of checks"}


def has_ratings(study: Study) -> bool:
    """Answers to practice tasks enter no result, so they fix nothing."""
    return Rating.objects.filter(assignment__study=study).exclude(assignment__task__kind=TaskKind.PRACTICE).exists()


def change_options(pk: int, **options: Any) -> Study:
    with places.locked(pk=pk) as study:
        changed = [name for name, value in options.items() if getattr(study, name) != value]
        fixed = [name for name in changed if name in fixed_by_ratings(study)]
        if fixed and has_ratings(study):
            setting = NAMES.get(fixed[0]) or fixed[0].replace("_", " ").replace("pair", study.rubric.task_noun)
            raise InputError(f"Nothing was saved: {setting} {LOCKED}")
        if "stop_when_decided" in changed and study.round_count > 1:
            raise InputError("Nothing was saved: only a study of one round can be set to stop when decided.")
        for name in changed:
            setattr(study, name, options[name])
        check_options(study, study.systems.count(), has_checks=study.tasks.filter(kind=TaskKind.CHECK).exists())
        if {"ratings_per_pair", "percent_twice"} & set(changed):
            places.plan_again(study)
            stopping.stop_if_decided(study)
        if "rater_cap" in changed:
            admit_within_cap(study)
        places.save_changes(study, *changed)
        return study


def admit_within_cap(study: Study) -> None:
    """Ratings that passed the old cap count as far as the new one has room for them."""
    over = Rating.objects.filter(assignment__study=study, assignment__task__kind=TaskKind.MAIN, over_cap=True)
    for rater in study.raters.filter(pk__in=over.values("assignment__rater")):
        own = list(over.filter(assignment__rater=rater).order_by("pk").values_list("pk", flat=True))
        room = len(own) if study.rater_cap is None else max(study.rater_cap - (rater.rated - len(own)), 0)
        Rating.objects.filter(pk__in=own[:room]).update(over_cap=False)
        places.settle(study, study.tasks.filter(assignments__rating__in=own[:room]))
    stopping.stop_if_decided(study)


def change_state(pk: int, state: str) -> Study:
    if state not in (StudyState.OPEN, StudyState.PAUSED, StudyState.CLOSED):
        raise InputError("A study can be set to open, paused or closed.")
    with places.locked(pk=pk) as study:
        if study.state == StudyState.DECIDED:
            raise InputError(
                "This study stopped because it was decided. To collect more ratings, add to it or copy it."
            )
        if state == StudyState.CLOSED and not study.ended:
            # A late rating may be waiting for a place that is still held.
            places.release_all_of(study, study.raters.all())
            stopping.finish_those_at_work(study)
        set_state(study, state)
        return study


def set_state(study: Study, state: str) -> None:
    reopens = study.ended
    study.state = state
    places.save_changes(study, "state")
    if not study.ended:
        waiting = Rating.objects.filter(Q(after_close=True) | Q(late=True, counted=False), assignment__study=study)
        tasks = list(Task.objects.filter(pk__in=waiting.values("assignment__task")))
        waiting.update(after_close=False)
        corrections.apply_waiting(study)
        places.settle(study, tasks)
        if reopens:
            study.assignments.filter(skipped_after_close=True).update(skipped_after_close=False)
            excluding.apply_rule_to_all(study)
    stopping.stop_if_decided(study)


def delete_study(pk: int, typed_name: str) -> None:
    with places.locked(pk=pk) as study:
        if has_ratings(study) and typed_name != study.name:
            raise InputError(f"This study has ratings. To delete it and them, type its name exactly: {study.name}")
        study.delete()
