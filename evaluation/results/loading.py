"""A study's results, from its ratings that count."""

import json
from collections.abc import Iterator
from functools import lru_cache

from django.core.cache import cache
from django.db.models import TextField
from django.db.models.functions import Cast

from evaluation.models import Rating, Study
from evaluation.results import completion
from evaluation.stats import records
from evaluation.stats.analysis import Results, analyze


def design_of(study: Study) -> records.Design:
    scales = tuple(scale for question in study.rubric.questions for scale in question.scales())
    status = completion.status_of(study)
    return records.Design(scales, status, study.stop_when_decided, completion.excluded_after_the_end(study, status))


def counted_ratings(study: Study) -> Iterator[records.Rating]:
    systems, raters = dict(study.systems.values_list("pk", "name")), dict(study.raters.values_list("pk", "name"))
    keys = [scale.key for scale in design_of(study).scales]
    rows = study.assignments.filter(rating__counted=True).values_list(
        *("task__item__dialogue", "rater", "task__a__system", "task__b__system", "rating__preference"),
        Cast("rating__answers", TextField()),
        *("task__item__key", "left", "task__identical", "task__longer", "task__planned"),
    )

    @lru_cache(maxsize=4096)  # the same few sets of scores recur, and parsing each anew takes most of the time
    def flat(scores: str) -> tuple[int, ...]:
        by_key = json.loads(scores)
        return tuple(score for key in keys for score in by_key[key])

    for dialogue, rater, a, b, preference, scores, *rest in rows.iterator():
        yield records.Rating(dialogue, raters.get(rater, ""), systems[a], systems[b], preference, flat(scores), *rest)


def study_results(study: Study) -> Results:
    """Cached, since a results page asks again for each of its figures."""
    key = f"results:{study.pk}:{study.created_at.timestamp()}:{study.revision}"
    results = cache.get(key)
    if results is None:
        results = analyze(counted_ratings(study), design_of(study))
        cache.set(key, results)
    return results


def uncounted(study: Study) -> int:
    return Rating.objects.filter(assignment__study=study, assignment__task__needed__gt=0, counted=False).count()
