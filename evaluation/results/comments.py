"""All that raters wrote: comments, free-text answers and reasons for skipping."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, F, Q

from evaluation.models import DONE, AssignmentState, Study, TaskKind
from evaluation.questions.rubric import Rubric
from evaluation.questions.text import Text
from evaluation.results.answer_tables import free_text, sides_seen
from groundhog_common.web.paging import in_chunks


class Comment(NamedTuple):
    rater: str
    number: int  # of its task
    item: str
    sides: list[str]
    heading: str
    text: str
    left_out: bool  # its rating does not count


def comments_of(study: Study, search: str = "", rater: str = "") -> list[Comment]:
    """The newest first. The search is made here, since SQLite folds the case of ASCII letters only."""
    rubric = study.rubric
    rows = study.assignments.filter(task__kind=TaskKind.MAIN, state__in=DONE)
    if rater:
        rows = rows.filter(rater__name=rater)
    if not any(isinstance(question, Text) for question in rubric.questions):
        rows = rows.filter(Q(rating__comment__gt="") | Q(state=AssignmentState.SKIPPED))
    values = rows.values(
        *("pk", "left", "state", "skip_reason"),
        name=F("rater__name"),
        position=F("task__position"),
        identical=F("task__identical"),
        item=F("task__item__key"),
        a=F("task__a__system__name"),
        b=F("task__b__system__name"),
        is_reply=ExpressionWrapper(Q(task__a__conversation__isnull=True), BooleanField()),
        answers=F("rating__answers"),
        comment=F("rating__comment"),
        counted=F("rating__counted"),
    )
    words = search.casefold().split()
    comments = (comment for row in in_chunks(values) for comment in comments_in(row, rubric))
    return [comment for comment in comments if all(word in comment.text.casefold() for word in words)][::-1]


def comments_in(row: dict[str, Any], rubric: Rubric) -> Iterator[Comment]:
    names = [name for name in (row["a"], row["b"]) if name is not None]
    sides = sides_seen(names, row["left"], row["identical"], "reply" if row["is_reply"] else "conversation")
    skipped = row["state"] == AssignmentState.SKIPPED
    written = [("Skipped", row["skip_reason"])] if skipped else free_text(row["answers"], row["comment"], rubric, names)
    left_out = not skipped and not row["counted"]
    for heading, text in written:
        if text:
            yield Comment(row["name"], row["position"] + 1, row["item"], sides, heading, text, left_out)
