"""What an admin does to a study once it exists."""

from typing import Any

from evaluation import creating, deciding, places
from evaluation.models import Pair, PairKind, Rating, Study, StudyState
from evaluation.rubric import Rubric
from groundhog_web.core.errors import InputError

LOCKED = "cannot change once there is a rating. Copy the study to try another design."


def has_ratings(study: Study) -> bool:
    return Rating.objects.filter(assignment__study=study).exists()


def change_options(pk: int, **options: Any) -> Study:
    with places.locked(pk=pk) as study:
        changed = [name for name, value in options.items() if getattr(study, name) != value]
        fixed = [name for name in changed if name in creating.FIXED_BY_RATINGS]
        if fixed and has_ratings(study):
            raise InputError(f"{fixed[0]} {LOCKED}")
        for name in changed:
            setattr(study, name, options[name])
        creating.check_options(
            study, study.systems.count(), has_checks=study.pairs.filter(kind=PairKind.CHECK).exists()
        )
        if {"ratings_per_pair", "percent_twice"} & set(changed):
            pairs = list(study.pairs.filter(kind=PairKind.MAIN).select_related("item", "a__system", "b__system"))
            creating.plan_places(study, pairs)
            Pair.objects.bulk_update(pairs, ["needed", "free", "planned"], batch_size=200)
            study.raters.update(cursor=0)
            places.settle(study, study.pairs.filter(pk__in=study.assignments.values("pair")))
        places.save_changes(study, "places", *changed)
        return study


def change_rubric(pk: int, rubric: Rubric) -> Study:
    rubric.check()
    with places.locked(pk=pk) as study:
        if rubric != study.rubric:
            if has_ratings(study):
                raise InputError(f"The rubric {LOCKED}")
            study.rubric_fields = rubric.as_dict()
            study.rubric_version += 1
            places.save_changes(study, "rubric_fields", "rubric_version")
        return study


def change_state(pk: int, state: str) -> Study:
    if state not in (StudyState.OPEN, StudyState.PAUSED, StudyState.CLOSED):
        raise InputError("A study can be set to open, paused or closed.")
    with places.locked(pk=pk) as study:
        if study.state == StudyState.DECIDED:
            raise InputError("This study stopped because it was decided. Copy it to collect more ratings.")
        if state == StudyState.CLOSED:
            # A late rating may be waiting for a place that is still held.
            places.release(study, study.assignments.all())
        set_state(study, state)
        return study


def set_state(study: Study, state: str) -> None:
    study.state = state
    places.save_changes(study, "state")
    if not study.ended:
        waiting = Rating.objects.filter(assignment__study=study, after_close=True)
        pairs = list(Pair.objects.filter(pk__in=waiting.values("assignment__pair")))
        waiting.update(after_close=False)
        places.settle(study, pairs)
        deciding.stop_if_decided(study)


def delete_study(pk: int, typed_name: str) -> None:
    with places.locked(pk=pk) as study:
        if has_ratings(study) and typed_name != study.name:
            raise InputError(f"This study has ratings. To delete it and them, type its name exactly: {study.name}")
        study.delete()
