"""A study's results, from its ratings that count."""

import json
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Q, TextField
from django.db.models.functions import Cast

from evaluation.judges.stored import panel_of
from evaluation.models import Output, Rating, Study, TaskKind
from evaluation.questions.answers import Answers
from evaluation.questions.preference import margin
from evaluation.results import details
from evaluation.stats import records
from evaluation.stats.alt_test import FOR_A_CROWD, FOR_EXPERTS, checked_epsilon
from evaluation.stats.analysis import Results, analyze
from evaluation.stats.design import BOTH_BAD, Design, Noun
from evaluation.studies import rounds


class Numbers(NamedTuple):
    """The fields of a records.Rating that come from its answers."""

    preference: int
    scores: tuple[float, ...]
    further: tuple[int, ...]
    both_bad: tuple[bool, ...]
    shared: tuple[float, ...]


def questions_of(study: Study) -> Design:
    """The part of the design that takes no query."""
    rubric = study.rubric
    measures = tuple(measure for question in rubric.questions if (measure := question.measure()))
    return Design(measures, rubric.primary_question.key, rubric.outputs)


def design_of(study: Study) -> Design:
    plans = rounds.plans_of(study)
    return replace(
        questions_of(study),
        noun=noun_of(study),
        status=plans[0].status,
        stop_when_decided=study.stop_when_decided,
        excluded_after_end=plans[0].excluded_after_end,
        contenders=tuple(sorted(study.sources())) if study.find_best else (),
        rounds=plans if plans[1:] else (),
    )


def noun_of(study: Study) -> Noun:
    if not Output.objects.filter(system__study=study, conversation__isnull=False).exists():
        return "reply"
    tasks = study.tasks.filter(kind=TaskKind.MAIN)
    whole = tasks.aggregate(whole=Count("pk", filter=Q(a__conversation__isnull=False)))["whole"]
    return "reply" if not whole else "conversation" if whole == study.task_count else "output"


def numbers_in(answers: Answers, design: Design) -> Numbers:
    votes = [answers[measure.key] for measure in design.preferences]
    scores: list[float] = []
    for measure in design.about_each:
        for of_each_output in zip(*map(measure.scores, answers[measure.key]), strict=True):
            scores += of_each_output
    return Numbers(
        margin(votes[0]) if votes else records.EQUAL,
        tuple(scores),
        tuple(map(margin, votes[1:])),
        tuple(vote == BOTH_BAD for vote in votes),
        tuple(score for measure in design.asked_once for score in measure.scores(answers[measure.key])),
    )


def counted_ratings(study: Study, design: Design) -> Iterator[records.Rating]:
    systems, raters = dict(study.systems.values_list("pk", "name")), dict(study.raters.values_list("pk", "name"))
    numbered = dict(study.rounds.values_list("pk", "number"))
    rows = study.assignments.filter(rating__counted=True).values_list(
        *("task__item__dialogue", "rater", "task__a__system", "task__b__system"),
        Cast("rating__answers", TextField()),
        *("task__item__key", "left", "task__identical", "task__longer", "task__planned", "task__round"),
    )

    @lru_cache(maxsize=4096)  # the same few sets of answers recur, and parsing each anew takes most of the time
    def numbers(answers: str) -> Numbers:
        return numbers_in(json.loads(answers), design)

    for dialogue, rater, a, b, answers, item, left, identical, longer, planned, in_round in rows.iterator():
        given = numbers(answers)
        yield records.Rating(
            dialogue,
            raters.get(rater, ""),
            systems[a],
            systems[b or a],
            given.preference,
            given.scores,
            item,
            left,
            identical,
            longer,
            planned,
            given.further,
            given.both_bad,
            given.shared,
            numbered[in_round],
        )


def study_results(study: Study, by: Sequence[str] = (), epsilon: float | None = None) -> Results:
    """Shared between requests, since a page asks again for each of its figures. `by` are the tags to slice by."""
    by, judges = details.known_tags(study, by), list(study.judges.order_by("pk").values_list("pk", "revision"))
    epsilon = epsilon_for(study, epsilon) if judges else FOR_EXPERTS
    return kept_results(study, (study.created_at, study.revision, tuple(judges)), tuple(by), epsilon)


@lru_cache(maxsize=6)  # Django's cache would copy them for each request, which takes as long as working them out
def kept_results(study: Study, version: Hashable, by: tuple[str, ...], epsilon: float) -> Results:
    design, has_judges = design_of(study), study.judges.exists()
    ratings: Iterable[records.Rating] = counted_ratings(study, design)
    if by or has_judges:
        ratings = details.with_details(study, ratings)
    return analyze(ratings, design, by, panel_of(study) if has_judges else (), epsilon)


def epsilon_for(study: Study, given: float | None = None) -> float:
    """Those who joined by the open link are a crowd."""
    if given is not None:
        return checked_epsilon(given)
    return FOR_A_CROWD if study.raters.filter(share__isnull=False, rated__gt=0).exists() else FOR_EXPERTS


def uncounted(study: Study) -> int:
    return Rating.objects.filter(
        assignment__study=study, assignment__task__kind=TaskKind.MAIN, counted=False, extra=False
    ).count()
