"""What a rater is told when an answer does not count, or there is nothing to rate."""

from typing import NamedTuple

from evaluation.collecting import assign, corrections, places
from evaluation.models import Assignment, AssignmentState, Rater, Study, StudyState, Task, TaskKind

CLOSED = "The study is closed. Answers sent now are kept, and count only if it is opened again."
DECIDED = "The study is closed. Answers sent now are kept, but do not count."
SEALED = "This {noun} was in an earlier part of the study. Answers sent now are kept, but do not count."
EXCLUDED = "The study's organiser has left your ratings out of the results."
CAPPED = "You have already rated as many {noun}s as this study takes from one rater."
GIVEN_AWAY = "The {noun} has gone to another rater. Your answer counts only if they leave it."
FILLED = "Another rater has rated the {noun} in the meantime, and it needs no more ratings."


class Idle(NamedTuple):
    title: str
    text: str
    waits: bool = False  # whether work may still come


FINISHED = Idle("All done", "Thank you. There is nothing more for you to rate, and you can close this page.")
OTHERS_AT_WORK = "Other raters have the last {noun}s open. If one is left for two minutes, it comes to you here."
IN_SHARES = "The last {noun}s are other raters' shares. If one of them leaves, more may come to you here."


def closed_notice(study: Study) -> str:
    return DECIDED if study.state == StudyState.DECIDED else CLOSED


def capped_notice(study: Study) -> str:
    return CAPPED.format(noun=study.rubric.task_noun)


def lost_place_notice(study: Study, task: Task) -> str:
    if task.sealed and not task.extra:
        return SEALED.format(noun=study.rubric.task_noun)
    return (GIVEN_AWAY if task.filled < task.needed else FILLED).format(noun=study.rubric.task_noun)


def why_not_counted(study: Study, rater: Rater, assignment: Assignment) -> str:
    """Of a rated task. Empty where it counts; and for an attention check, which must pass for a task that does.

    Empty too for someone with a share, towards which every answer counts.
    """
    rating, task = assignment.rating, assignment.task
    if task.kind == TaskKind.PRACTICE or rater.joined:
        return ""
    if rater.exclusion:
        return EXCLUDED
    if rating.over_cap:
        return capped_notice(study)
    if corrections.is_sealed(rating) and corrections.latest_answer(rating) is not rating:
        return SEALED.format(noun=study.rubric.task_noun)
    if study.ended and (rating.after_close or corrections.latest_answer(rating) is not rating):
        return closed_notice(study)
    if rating.counted or rating.extra or task.kind == TaskKind.CHECK:
        return ""
    return lost_place_notice(study, task)


def warning(study: Study, rater: Rater, assignment: Assignment) -> str:
    """Why an answer to the task on the screen would not count."""
    task = assignment.task
    if assignment.state == AssignmentState.RATED and task.sealed and corrections.is_sealed(assignment.rating):
        return SEALED.format(noun=study.rubric.task_noun)
    if rater.joined:
        return closed_notice(study) if study.ended and rater.outcome else ""
    if rater.exclusion:
        return EXCLUDED
    if study.ended:
        return closed_notice(study)
    if assignment.state == AssignmentState.RATED:
        return why_not_counted(study, rater, assignment)
    if assign.capped(study, rater):
        return capped_notice(study)
    if task.kind == TaskKind.MAIN and assignment.state != AssignmentState.HELD and not task.free:
        return lost_place_notice(study, task)
    return ""


def no_work(study: Study, rater: Rater) -> Idle | None:
    """Where the state of the study or of the rater rules out a next task."""
    if rater.joined:
        return None  # their last page has their code
    if study.ended:
        return Idle("The study is closed", "Thank you. There is nothing more to rate, and you can close this page.")
    if rater.exclusion:
        return Idle("Your part has ended", f"{EXCLUDED} They can tell you why.")
    if assign.capped(study, rater) or study.complete:
        return FINISHED
    if study.state == StudyState.PAUSED:
        return Idle("The study is paused", "Your work so far is kept. You can go on when the study does.", waits=True)
    return None


def idle(study: Study, rater: Rater) -> Idle:
    """For a rater who asked for a task and got none."""
    if found := no_work(study, rater):
        return found
    if assign.takeable(study.assignments.all(), rater).exists():
        return Idle("Nearly done", OTHERS_AT_WORK.format(noun=study.rubric.task_noun), waits=True)
    if rater.rated < study.task_count and places.holders(study).exists():
        return Idle("Nearly done", IN_SHARES.format(noun=study.rubric.task_noun), waits=True)
    return FINISHED
