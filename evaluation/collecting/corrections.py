"""A rater's later answers to a task. Call these under the study's lock."""

from dataclasses import asdict, dataclass, field
from datetime import datetime

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from evaluation.collecting import evidence, places
from evaluation.models import OtherAnswer, Rater, Rating, StoredAnswers, Study, Task
from evaluation.questions.answers import Answers, agree


class Conflict(Exception):
    """The answer was given without knowing of a newer one, on another device or in another tab."""


@dataclass(frozen=True)
class Judgement:
    """What one form gave. Its fields are those of StoredAnswers."""

    answers: Answers
    preference: int | None
    comment: str = ""
    rubric_version: int = field(default=1, compare=False)

    @classmethod
    def of(cls, stored: StoredAnswers) -> "Judgement":
        return cls(stored.answers, stored.preference, stored.comment, stored.rubric_version)

    def passes(self, task: Task, study: Study) -> bool | None:
        return agree(self.answers, task.expected, study.rubric) if task.expected else None


def version(rating: Rating) -> int:
    """How many answers the rater has given to this task. A form carries it, to say which one it corrects."""
    return 1 + rating.history.count()


def waiting() -> QuerySet[OtherAnswer]:
    """Each rating's last correction, where that came while its study was closed and so has not been applied."""
    later = OtherAnswer.objects.filter(rating=OuterRef("rating"), after_close=True, pk__gt=OuterRef("pk"))
    return OtherAnswer.objects.filter(~Exists(later), after_close=True, rated_at__gte=F("rating__rated_at"))


def latest_answer(rating: Rating) -> StoredAnswers:
    return waiting().filter(rating=rating).first() or rating


def is_sealed(rating: Rating) -> bool:
    """It was among a round's results when the next round began."""
    return rating.assignment.task.sealed and not rating.after_round


def correct(study: Study, rating: Rating, judgement: Judgement, corrects: int) -> None:
    """The same answer again changes nothing."""
    repeated, now = judgement == Judgement.of(latest_answer(rating)), timezone.now()
    if not repeated and corrects != version(rating):
        raise Conflict
    if study.ended or is_sealed(rating):
        # A closed study's or a sealed round's results must not move, but nothing entered is thrown away.
        if not repeated:
            rating.history.create(rated_at=now, after_close=True, **asdict(judgement))
    elif not repeated or judgement != Judgement.of(rating):
        rating.history.create(rated_at=rating.rated_at, **asdict(Judgement.of(rating)))
        replace_answers(study, rating, judgement, now)
        places.save_changes(study)


def replace_answers(study: Study, rating: Rating, judgement: Judgement, at: datetime) -> None:
    passed = judgement.passes(rating.assignment.task, study)
    Rating.objects.filter(pk=rating.pk).update(rated_at=at, passed=passed, **asdict(judgement))
    evidence.recount(study, [rating.assignment.task])


def apply_waiting(study: Study, assignments: list[int]) -> None:
    """Each correction changes places with its rating, so the history stays as long and open forms stay current."""
    for correction in waiting().filter(rating__assignment__in=assignments).select_related("rating__assignment__task"):
        if is_sealed(rating := correction.rating):
            continue
        replace_answers(study, rating, Judgement.of(correction), correction.rated_at)
        rating.history.filter(pk=correction.pk).update(rated_at=rating.rated_at, **asdict(Judgement.of(rating)))
        rating.history.update(after_close=False)
        Rater.objects.filter(pk=rating.assignment.rater_id).update(revision=F("revision") + 1)
