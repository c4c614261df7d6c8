"""What a rater is told when an answer does not count, or there is nothing to rate."""

from typing import NamedTuple

from evaluation.collecting import assign, corrections
from evaluation.models import Assignment, AssignmentState, Pair, PairKind, Rater, Study, StudyState

CLOSED = "The study is closed. Answers sent now are kept, and count only if it is opened again."
DECIDED = "The study is closed. Answers sent now are kept, but do not count."
EXCLUDED = "The study's organiser has left your ratings out of the results."
CAPPED = "You have already rated as many pairs as this study takes from one rater."
GIVEN_AWAY = "The pair has gone to another rater. Your answer counts only if they leave it."
FILLED = "Another rater has rated the pair in the meantime, and it needs no more ratings."


class Idle(NamedTuple):
    title: str
    text: str
    waits: bool = False  # whether work may still come


FINISHED = Idle("All done", "Thank you. There is nothing more for you to rate, and you can close this page.")
OTHERS_AT_WORK = Idle(
    "Nearly done", "Other raters have the last pairs open. If one is left for two minutes, it comes to you here.", True
)


def closed_notice(study: Study) -> str:
    return DECIDED if study.state == StudyState.DECIDED else CLOSED


def lost_place_notice(pair: Pair) -> str:
    return GIVEN_AWAY if pair.filled < pair.needed else FILLED


def why_not_counted(study: Study, rater: Rater, assignment: Assignment) -> str:
    """Of a rated pair. Empty where it counts; and for an attention check, which must pass for a pair that does."""
    rating, pair = assignment.rating, assignment.pair
    if pair.kind == PairKind.PRACTICE:
        return ""
    if rater.exclusion:
        return EXCLUDED
    if rating.over_cap:
        return CAPPED
    if study.ended and (rating.after_close or corrections.latest_answer(rating) is not rating):
        return closed_notice(study)
    if rating.counted or pair.kind == PairKind.CHECK:
        return ""
    return lost_place_notice(pair)


def warning(study: Study, rater: Rater, assignment: Assignment) -> str:
    """Why an answer to the pair on the screen would not count."""
    pair = assignment.pair
    if rater.exclusion:
        return EXCLUDED
    if study.ended:
        return closed_notice(study)
    if assignment.state == AssignmentState.RATED:
        return why_not_counted(study, rater, assignment)
    if assign.capped(study, rater):
        return CAPPED
    if pair.kind == PairKind.MAIN and assignment.state != AssignmentState.HELD and not pair.free:
        return lost_place_notice(pair)
    return ""


def no_work(study: Study, rater: Rater) -> Idle | None:
    """Where the state of the study or of the rater rules out a next pair."""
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
    """For a rater who asked for a pair and got none."""
    if found := no_work(study, rater):
        return found
    return OTHERS_AT_WORK if assign.takeable(study.assignments.all(), rater).exists() else FINISHED
