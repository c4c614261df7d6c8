"""A study's results, from its ratings that count."""

import json
from collections.abc import Iterator
from functools import lru_cache

from django.core.cache import cache
from django.db.models import TextField
from django.db.models.functions import Cast

from evaluation.collecting.assign import expire_holds
from evaluation.models import Rating, Study
from evaluation.results import completion
from evaluation.stats import records
from evaluation.stats.analysis import Results, analyze


def design_of(study: Study) -> records.Design:
    scales = tuple(criterion.scale for criterion in study.rubric.criteria)
    status = completion.status_of(study)
    return records.Design(scales, status, study.stop_when_decided, completion.excluded_after_the_end(study, status))


def counted_ratings(study: Study) -> Iterator[records.Rating]:
    systems, raters = dict(study.systems.values_list("pk", "name")), dict(study.raters.values_list("pk", "name"))
    keys = [criterion.key for criterion in study.rubric.criteria]
    rows = study.assignments.filter(rating__counted=True).values_list(
        *("pair__item__dialogue", "rater", "pair__a__system", "pair__b__system", "rating__preference"),
        Cast("rating__scores", TextField()),
        *("pair__item__key", "left", "pair__identical", "pair__longer", "pair__planned"),
    )

    @lru_cache(maxsize=4096)  # the same few sets of scores recur, and parsing each anew takes most of the time
    def flat(scores: str) -> tuple[int, ...]:
        by_key = json.loads(scores)
        return tuple(score for key in keys for score in by_key[key])

    for dialogue, rater, a, b, preference, scores, *rest in rows.iterator():
        yield records.Rating(dialogue, raters.get(rater, ""), systems[a], systems[b], preference, flat(scores), *rest)


def study_results(study: Study) -> Results:
    """Cached, since a results page asks again for each of its figures."""
    expire_holds(study)
    key = f"results:{study.pk}:{study.created_at.timestamp()}:{study.revision}"
    results = cache.get(key)
    if results is None:
        results = analyze(counted_ratings(study), design_of(study))
        cache.set(key, results)
    return results


def uncounted(study: Study) -> int:
    return Rating.objects.filter(assignment__study=study, assignment__pair__needed__gt=0, counted=False).count()
