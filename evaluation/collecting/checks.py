"""Attention checks: a reply beside one from another dialogue, at a place that the rater cannot foresee."""

import random
from collections.abc import Iterator

from django.db.models import Max

from evaluation.models import DONE, Pair, PairKind, Rater, Response, Study
from evaluation.stats.records import A
from groundhog_common.sampling import draw

MOST_CHECKS = 100


def make_checks(study: Study, responses: list[Response]) -> Iterator[Pair]:
    """Long replies are used, since a short one may fit anywhere."""
    longest: dict[str, Response] = {}
    for response in sorted(responses, key=lambda r: len(r.shown), reverse=True):
        if response.shown:
            longest.setdefault(response.item.dialogue, response)
    pool = list(longest.values())[: max(3, min(MOST_CHECKS, len(longest) // 2))]
    random.Random(study.seed).shuffle(pool)
    position = 0
    for place, own in enumerate(pool):
        others = [r for r in pool[place + 1 :] + pool[:place] if r.shown != own.shown]
        if others:
            foreign = next((r for r in others if r.item.title != own.item.title), others[0])
            yield Pair(study=study, kind=PairKind.CHECK, position=position, item=own.item, a=own, b=foreign, expected=A)
            position += 1


def due_check(study: Study, rater: Rater, next_pair: Pair) -> Pair | None:
    """One in each block of pairs. Never first, since a rater's first pair is where they learn the task."""
    if not study.check_every or not rater.rated:
        return None
    block, place = divmod(rater.rated, study.check_every)
    if rater.checks_served > block or place < draw(rater.pk, study.created_at, block) % study.check_every:
        return None
    if check := least_familiar_check(study, rater, next_pair):
        rater.checks_served = block + 1
    return check


def least_familiar_check(study: Study, rater: Rater, next_pair: Pair) -> Pair | None:
    """A thread that comes twice gives a check away. So it is one that the rater has not seen, or else the one that they
    saw longest ago, and never that of the pair just before or after."""
    checks = study.pairs.filter(kind=PairKind.CHECK)
    done = rater.assignments.filter(state__in=DONE)
    dialogues = dict(
        checks.exclude(pk__in=done.values("pair")).order_by("position").values_list("pk", "item__dialogue")
    )
    seen = rater.assignments.filter(pair__item__dialogue__in=dialogues.values())
    last_seen = dict(seen.values_list("pair__item__dialogue").annotate(Max("number")))
    fitting = [
        pk
        for pk, dialogue in dialogues.items()
        if dialogue != next_pair.item.dialogue and last_seen.get(dialogue) != rater.served
    ]
    if not fitting:
        return None
    return checks.select_related("item", "a", "b").get(pk=min(fitting, key=lambda pk: last_seen.get(dialogues[pk], 0)))
