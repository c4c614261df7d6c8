"""Stores what a rater sends. Call these under the study's lock, then save the rater."""

from django.utils import timezone

from evaluation.collecting import assign, corrections, excluding, places, stopping
from evaluation.collecting.corrections import Judgement
from evaluation.models import Assignment, AssignmentState, Rater, Rating, Study, TaskKind
from groundhog_common.web import sql


def submit(study: Study, rater: Rater, assignment: Assignment, judgement: Judgement, corrects: int) -> int:
    """`corrects` is the version of the answer that the form showed. Returns the version that there is now."""
    if assignment.state == AssignmentState.RATED and assignment.task.kind == TaskKind.PRACTICE:
        return 1  # its feedback has been given, so the first answer stands
    if assignment.state == AssignmentState.RATED:
        corrections.correct(study, assignment.rating, judgement, corrects)
        assignment.rating.refresh_from_db()
        version = corrections.version(assignment.rating)
    else:
        rate(study, rater, assignment, judgement)
        version = 1
    rater.revision += 1
    if assignment.task.kind == TaskKind.CHECK:
        excluding.apply_rule(study, rater)
    stopping.stop_if_decided(study)
    return version


def rate(study: Study, rater: Rater, assignment: Assignment, judgement: Judgement) -> None:
    now, task = timezone.now(), assignment.task
    main, late = task.kind == TaskKind.MAIN, assignment.state != AssignmentState.HELD
    over_cap = task.kind != TaskKind.PRACTICE and assign.capped(study, rater)
    needs_settling = late or over_cap or study.ended or rater.exclusion or task.sealed
    takes_its_place = main and task.filled < task.needed and not needs_settling
    rating = Rating(
        assignment=assignment,
        rated_at=now,
        seconds=(now - assignment.served_at).total_seconds(),
        late=late,
        after_close=study.ended,
        after_round=task.sealed,
        over_cap=over_cap,
        counted=takes_its_place,
        passed=judgement.passes(task, study),
        **vars(judgement),
    )
    sql.insert(rating)
    assignment.state = AssignmentState.RATED
    sql.update(assignment, "state")
    rater.answered += task.kind != TaskKind.PRACTICE
    if not main:
        return
    rater.rated += 1
    assign.add_to_balance(rater, assignment)
    if takes_its_place:
        places.fill_held(study, task)
    else:
        places.settle(study, [task])
        rating.refresh_from_db(fields=["counted", "extra"])
        rater.refresh_from_db(fields=["cursor"])


def skip(study: Study, rater: Rater, assignment: Assignment, category: str, reason: str) -> None:
    """The place goes to another rater."""
    if assignment.state != AssignmentState.SKIPPED:
        assignment.skipped_after_close = study.ended
    assignment.state, assignment.skip_category, assignment.skip_reason = AssignmentState.SKIPPED, category, reason
    assignment.save(update_fields=["state", "skip_category", "skip_reason", "skipped_after_close"])
    rater.revision += 1
    places.settle(study, [assignment.task])
    stopping.stop_if_decided(study)
    rater.refresh_from_db(fields=["cursor"])
