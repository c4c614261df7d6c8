"""The tasks behind a count."""

import json
from collections.abc import Mapping
from typing import Any

from django.db.models import Count, F, Func, Prefetch, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Sign

from evaluation.collecting import corrections
from evaluation.collecting.submit import whole_number
from evaluation.models import DONE, Assignment, AssignmentState, OtherAnswer, Study, Task, TaskKind
from evaluation.models.ratings import A_WON, B_WON, LEFT_WON, RIGHT_WON
from evaluation.questions.preference import BOTH_BAD, Preference
from evaluation.questions.rubric import Rubric
from evaluation.stats.records import A, B

COUNTED = Q(rating__counted=True)
CONDITIONS = {
    "comment": Q(rating__comment__gt=""),
    "skipped": Q(state=AssignmentState.SKIPPED),
    "uncounted": Q(rating__counted=False, rating__extra=False),
    "after-closing": Q(rating__in=corrections.waiting().values("rating")),
    "checks": Q(state=AssignmentState.RATED),
    "identical": COUNTED & Q(task__identical=True),
    "left": COUNTED & LEFT_WON,
    "right": COUNTED & RIGHT_WON,
    "longer": COUNTED & ((A_WON & Q(task__longer=A)) | (B_WON & Q(task__longer=B))),
    "shorter": COUNTED & ((A_WON & Q(task__longer=B)) | (B_WON & Q(task__longer=A))),
}


class AnswerText(Func):
    """A rating's answer to one question. Django's own lookup takes a key of digits for a place in a list."""

    output_field = TextField()

    def __init__(self, key: str) -> None:
        super().__init__(F("rating__answers"), Value(key))
        self.key = key

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        path = Value(f"$.{json.dumps(self.key)}")
        extracted = Func(self.source_expressions[0], path, function="json_extract", output_field=TextField())
        return compiler.compile(Cast(extracted, TextField()))

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="jsonb_extract_path_text")


def filters_for(rubric: Rubric) -> dict[str, str]:
    """Each value of `show` that can find something in this design."""
    filters = {
        "": f"All rated {rubric.task_noun}s",
        "disagreement": "Raters disagree",
        "comment": "With a comment",
        "skipped": "Skipped",
        "uncounted": "With a rating that does not count",
        "after-closing": "Corrected after the study or its round closed",
        "repeated": "Rated more than once",
    }
    if rubric.outputs == 2:
        filters["identical"] = "The two are identical"
    if rubric.lead_preference:
        filters |= {which: f"The {which} one won" for which in ("left", "right", "longer", "shorter")}
    return filters | {"checks": "Attention checks"}


def preference_in(query: Mapping[str, str], rubric: Rubric) -> Preference | None:
    return next((p for p in rubric.preferences if p.key == query.get("question")), rubric.lead_preference)


def with_outcome(rows: QuerySet[Assignment], preference: Preference, winner: str, loser: str) -> QuerySet[Assignment]:
    grades = range(1, preference.steps + 1)
    a_won, b_won = Q(answer__in=[str(grade) for grade in grades]), Q(answer__in=[str(-grade) for grade in grades])
    rows = rows.alias(answer=AnswerText(preference.key))
    if winner == "equal":
        rows = rows.filter(Q(answer__in=["0", BOTH_BAD]))
    elif winner == BOTH_BAD and preference.options == BOTH_BAD:
        rows = rows.filter(Q(answer=BOTH_BAD))
    elif winner:
        rows = rows.filter((a_won & Q(task__a__system__name=winner)) | (b_won & Q(task__b__system__name=winner)))
    if loser:
        rows = rows.filter((b_won & Q(task__a__system__name=loser)) | (a_won & Q(task__b__system__name=loser)))
    return rows


def matching_assignments(study: Study, query: Mapping[str, str]) -> QuerySet[Assignment]:
    show, rubric = query.get("show", ""), study.rubric
    kind = TaskKind.CHECK if show == "checks" else TaskKind.MAIN
    if number := whole_number(query.get("number", "")):
        return study.assignments.filter(state__in=DONE, task__kind=kind, task__position=number - 1)
    rows = study.assignments.filter(CONDITIONS.get(show, COUNTED), task__kind=kind)
    if preference := preference_in(query, rubric):
        rows = with_outcome(rows, preference, query.get("winner", ""), query.get("loser", ""))
    for system in filter(None, (query.get("system"), query.get("versus"))):
        rows = rows.filter(Q(task__a__system__name=system) | Q(task__b__system__name=system))
    if item := query.get("item"):
        rows = rows.filter(task__item__key=item)
    if rounds := query.get("round"):
        rows = rows.filter(task__round__number__in=[whole_number(number) for number in rounds.split(",")[:100]])
    if rater := query.get("rater"):
        rows = rows.filter(rater__name=rater)
    if show in ("disagreement", "repeated"):
        answers = different_answers(rubric) if show == "disagreement" else Count("pk")
        rows = rows.filter(task__in=with_several(study, answers))
    return rows


def with_several(study: Study, answers: Count) -> QuerySet[Assignment, Any]:
    """The ids of the tasks that have more than one, among the ratings that count."""
    return (
        study.assignments.filter(COUNTED).values("task").annotate(answers=answers).filter(answers__gt=1).values("task")
    )


def different_answers(rubric: Rubric) -> Count:
    """To the primary question. Raters who prefer the same output agree, by however many grades."""
    if isinstance(rubric.primary_question, Preference):
        return Count(Sign("rating__preference"), distinct=True)
    return Count(AnswerText(rubric.primary_question.key), distinct=True)


def tasks_of(assignments: QuerySet[Assignment]) -> QuerySet[Task]:
    return with_answers(Task.objects.filter(pk__in=assignments.values("task")))


def with_answers(tasks: QuerySet[Task]) -> QuerySet[Task]:
    answered = Assignment.objects.filter(state__in=DONE).order_by("pk")
    return (
        tasks.order_by("position")
        .prefetch_related("item", "a__system", "b__system", "ruling")
        .prefetch_related(Prefetch("assignments", answered.select_related("rater", "rating")))
        .prefetch_related(Prefetch("assignments__rating__history", OtherAnswer.objects.order_by("rated_at")))
    )
