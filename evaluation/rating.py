"""Stores what a rater sends. Call these under the study's lock, then save the rater."""

from dataclasses import asdict, dataclass

from django.utils import timezone

from evaluation import assigning, deciding, places
from evaluation.models import Answer, Assignment, AssignmentState, OtherAnswer, PairKind, Rater, Rating, Study
from groundhog_web.core import sql


@dataclass(frozen=True)
class Judgement:
    preference: int
    scores: dict[str, list[int]]
    comment: str = ""

    @classmethod
    def of(cls, answer: Answer) -> "Judgement":
        return cls(answer.preference, answer.scores, answer.comment)


def submit(study: Study, rater: Rater, assignment: Assignment, judgement: Judgement) -> None:
    """The same answer again changes nothing; another one is a correction."""
    if assignment.state == AssignmentState.RATED:
        correct(study, assignment.rating, judgement)
    else:
        rate(study, rater, assignment, judgement)
    deciding.stop_if_decided(study)


def rate(study: Study, rater: Rater, assignment: Assignment, judgement: Judgement) -> None:
    now, pair = timezone.now(), assignment.pair
    main, late = pair.kind == PairKind.MAIN, assignment.state != AssignmentState.HELD
    takes_its_place = main and pair.filled < pair.needed and not (late or study.ended or rater.exclusion)
    rating = Rating(
        assignment=assignment,
        rated_at=now,
        seconds=(now - assignment.served_at).total_seconds(),
        late=late,
        after_close=study.ended,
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
    assigning.record_sides(rater, assignment)
    if takes_its_place:
        pair.filled += 1
        sql.update(pair, "filled")
        study.places_filled += 1
        places.save_changes(study)
    else:
        places.settle(study, [pair])
        rater.refresh_from_db(fields=["cursor"])


def correct(study: Study, rating: Rating, judgement: Judgement) -> None:
    earlier, now = Judgement.of(rating), timezone.now()
    if judgement == earlier:
        return
    if study.ended:
        # A closed study's results must not move, but nothing entered is thrown away.
        if judgement not in map(Judgement.of, rating.history.filter(after_close=True)):
            OtherAnswer.objects.create(rating=rating, rated_at=now, after_close=True, **asdict(judgement))
        return
    OtherAnswer.objects.create(rating=rating, rated_at=rating.rated_at, **asdict(earlier))
    Rating.objects.filter(pk=rating.pk).update(rated_at=now, **asdict(judgement))
    places.save_changes(study)


def skip(study: Study, rater: Rater, assignment: Assignment, reason: str) -> None:
    """The place goes to another rater."""
    assignment.state, assignment.skip_reason = AssignmentState.SKIPPED, reason
    assignment.save(update_fields=["state", "skip_reason"])
    places.settle(study, [assignment.pair])
    deciding.stop_if_decided(study)
    rater.refresh_from_db(fields=["cursor"])
