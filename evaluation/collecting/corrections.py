"""A rater's later answers to a pair. Call these under the study's lock."""

from dataclasses import asdict, dataclass

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from evaluation.collecting import places
from evaluation.models import Answer, OtherAnswer, Rating, Study


class Conflict(Exception):
    """The answer was given without knowing of a newer one, on another device or in another tab."""


@dataclass(frozen=True)
class Judgement:
    preference: int
    scores: dict[str, list[int]]
    comment: str = ""

    @classmethod
    def of(cls, answer: Answer) -> "Judgement":
        return cls(answer.preference, answer.scores, answer.comment)


def version(rating: Rating) -> int:
    """How many answers the rater has given to this pair. A form carries it, to say which one it corrects."""
    return 1 + rating.history.count()


def waiting() -> QuerySet[OtherAnswer]:
    """Each rating's last correction, where that came while its study was closed and so has not been applied."""
    later = OtherAnswer.objects.filter(rating=OuterRef("rating"), after_close=True, pk__gt=OuterRef("pk"))
    return OtherAnswer.objects.filter(~Exists(later), after_close=True, rated_at__gte=F("rating__rated_at"))


def latest_answer(rating: Rating) -> Answer:
    return waiting().filter(rating=rating).first() or rating


def correct(study: Study, rating: Rating, judgement: Judgement, corrects: int) -> None:
    """The same answer again changes nothing."""
    repeated, now = judgement == Judgement.of(latest_answer(rating)), timezone.now()
    if not repeated and corrects != version(rating):
        raise Conflict
    if study.ended:
        # A closed study's results must not move, but nothing entered is thrown away.
        if not repeated:
            rating.history.create(rated_at=now, after_close=True, **asdict(judgement))
    elif not repeated or judgement != Judgement.of(rating):
        rating.history.create(rated_at=rating.rated_at, **asdict(Judgement.of(rating)))
        Rating.objects.filter(pk=rating.pk).update(rated_at=now, **asdict(judgement))
        places.save_changes(study)


def apply_waiting(study: Study) -> None:
    """Each correction changes places with its rating, so the history stays as long and open forms stay current."""
    for correction in waiting().filter(rating__assignment__study=study).select_related("rating"):
        rating = correction.rating
        Rating.objects.filter(pk=rating.pk).update(rated_at=correction.rated_at, **asdict(Judgement.of(correction)))
        rating.history.filter(pk=correction.pk).update(rated_at=rating.rated_at, **asdict(Judgement.of(rating)))
        rating.history.update(after_close=False)
