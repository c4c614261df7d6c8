"""Stores what a rater sends. Call these under the study's lock, then save the rater."""

from django.utils import timezone

from evaluation.collecting import assign, corrections, places, stopping
from evaluation.collecting.corrections import Judgement
from evaluation.models import Assignment, AssignmentState, PairKind, Rater, Rating, Study
from groundhog_common.web import sql


def submit(study: Study, rater: Rater, assignment: Assignment, judgement: Judgement, corrects: int) -> int:
    """`corrects` is the version of the answer that the form showed. Returns the version that there is now."""
    if assignment.state == AssignmentState.RATED and assignment.pair.kind == PairKind.PRACTICE:
        return 1  # its feedback has been given, so the first answer stands
    if assignment.state == AssignmentState.RATED:
        corrections.correct(study, assignment.rating, judgement, corrects)
        assignment.rating.refresh_from_db()
        version = corrections.version(assignment.rating)
    else:
        rate(study, rater, assignment, judgement)
        version = 1
    stopping.stop_if_decided(study)
    return version


def rate(study: Study, rater: Rater, assignment: Assignment, judgement: Judgement) -> None:
    now, pair = timezone.now(), assignment.pair
    main, late = pair.kind == PairKind.MAIN, assignment.state != AssignmentState.HELD
    over_cap = pair.kind != PairKind.PRACTICE and assign.capped(study, rater)
    takes_its_place = main and pair.filled < pair.needed and not (late or over_cap or study.ended or rater.exclusion)
    rating = Rating(
        assignment=assignment,
        rated_at=now,
        seconds=(now - assignment.served_at).total_seconds(),
        late=late,
        after_close=study.ended,
        over_cap=over_cap,
        counted=takes_its_place,
        **vars(judgement),
    )
    sql.insert(rating)
    assignment.state = AssignmentState.RATED
    sql.update(assignment, "state")
    rater.answered += pair.kind != PairKind.PRACTICE
    if not main:
        return
    rater.rated += 1
    assign.record_sides(rater, assignment)
    if takes_its_place:
        pair.filled += 1
        sql.update(pair, "filled")
        study.places_filled += 1
        places.save_changes(study)
    else:
        places.settle(study, [pair])
        rating.refresh_from_db(fields=["counted"])
        rater.refresh_from_db(fields=["cursor"])


def skip(study: Study, rater: Rater, assignment: Assignment, category: str, reason: str) -> None:
    """The place goes to another rater."""
    assignment.state, assignment.skip_category, assignment.skip_reason = AssignmentState.SKIPPED, category, reason
    assignment.save(update_fields=["state", "skip_category", "skip_reason"])
    places.settle(study, [assignment.pair])
    stopping.stop_if_decided(study)
    rater.refresh_from_db(fields=["cursor"])
