"""Makes a study from outputs, or from another study."""

import math
import random
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Model, Q
from django.utils import timezone

from evaluation.collecting.checks import make_checks
from evaluation.importing.items import Context, Entry, Outputs
from evaluation.models import Item, Pair, PairKind, Response, Study, StudyState, System
from evaluation.stats.bias import longer_of
from evaluation.studies import practice, sampling, shown_texts
from groundhog_common.errors import InputError
from groundhog_common.text import check_name

M = TypeVar("M", bound=Model)
FIXED_BY_RATINGS = ("ratings_per_pair", "percent_twice", "stop_when_decided", "markdown")
OPTIONS = (*FIXED_BY_RATINGS, "rater_cap", "check_every")
BATCH = 1000  # each in its own transaction, so that other studies' raters never wait long
ABANDONED_AFTER = timedelta(hours=1)


def create_study(name: str, outputs: Outputs, size: int | None = None, **options: Any) -> Study:
    study = Study(name=name, report=outputs.report(), **options)
    return build(study, plan(outputs, size, study.seed), outputs.systems, size)


def plan(outputs: Outputs, size: int | None, seed: int) -> list[sampling.Match]:
    entries = outputs.usable()
    if size is None:
        from_runs = any(source["source"] == "run" for source in outputs.systems.values())
        size = sampling.default_size(entries, from_runs=from_runs)
    return sampling.choose_pairs(entries, size, seed)


def copy_study(original: Study, name: str, size: int | None = None, hide: Sequence[str] = ()) -> Study:
    """The same settings, rubric and first `size` pairs, with no raters and no ratings. `hide` adds words to hide."""
    if size is not None and size < 1:
        raise InputError("A copy needs at least one pair.")
    pairs = original.pairs.filter(kind=PairKind.MAIN).select_related("item", "a__system", "b__system")
    entries: dict[int, Entry] = {}
    matches = []
    for pair in pairs.order_by("position")[:size].iterator():
        entry = entries.setdefault(pair.item_id, entry_from(pair.item))
        replies = {response.system.name: response.text for response in (pair.a, pair.b) if response.system}
        entry.replies |= replies
        matches.append(sampling.Match(entry, *replies))
    options = {field: getattr(original, field) for field in (*OPTIONS, "seed", "rubric_fields")}
    options["hide"] = [*original.hide, *hide]
    sources = original.sources()
    study = build(Study(name=name, report=[f"Copied from {original.name}."], **options), matches, sources, size)
    practice.copy_practice(original, study)
    return study


def entry_from(item: Item) -> Entry:
    context = Context(item.exact.turns, item.answers, item.speaker)
    return Entry(item.key, "", context, item.dialogue, item.title, item.grounding)


def check_options(study: Study, systems: int, *, has_checks: bool) -> None:
    try:
        study.clean_fields(exclude=["name"])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InputError(f"{field}: {messages[0]}") from error
    study.rubric.check()
    if study.percent_twice and study.ratings_per_pair > 1:
        raise InputError("Choose either several ratings per pair or a share rated twice, not both.")
    if study.stop_when_decided and systems != 2:
        raise InputError("Only a study of two systems can stop when decided.")
    if study.check_every and not has_checks:
        raise InputError("Attention checks need two or more dialogues with different, non-empty replies.")


def build(study: Study, matches: list[sampling.Match], sources: Mapping[str, Any], asked: int | None) -> Study:
    name = study.name
    check_name(name, "study")
    systems = sorted({system for match in matches for system in match[1:]})
    check_options(study, len(systems), has_checks=True)
    study.hide = shown_texts.checked_words(study.hide)
    name_taken = InputError(f"There is already a study named {name!r}. Choose another name.")
    if Study.objects.listed().filter(name=name).exists():
        raise name_taken
    abandoned = Q(created_at__lt=timezone.now() - ABANDONED_AFTER) | Q(name=name)
    Study.objects.filter(abandoned, state=StudyState.BUILDING).delete()
    # It takes its name only once it is whole, so a build that is killed holds none. No real name has a space.
    study.name = f"building {secrets.token_hex(8)}"
    study.save()
    try:
        shown = shown_texts.ShownTexts(matches, sources, study.hide)
        fill(study, matches, {s: System(study=study, name=s, source=sources[s]) for s in systems}, shown)
        if asked and asked > len(matches):
            study.report.append(f"{asked:,} pairs were asked for, but there are only {len(matches):,}.")
        study.name, study.state = name, StudyState.OPEN
        try:
            with transaction.atomic():
                study.save(force_update=True)
        except IntegrityError as error:
            raise name_taken from error
    except BaseException:
        study.delete()
        raise
    return study


def fill(
    study: Study, matches: list[sampling.Match], systems: dict[str, System], shown: shown_texts.ShownTexts
) -> None:
    entries = {match.entry.key: match.entry for match in matches}
    items = {
        key: Item.of(shown_texts.scene_of(entry), shown.scenes[key], study=study, key=key, dialogue=entry.thread)
        for key, entry in entries.items()
    }
    responses = {
        (key, name): Response(item=items[key], system=systems[name], text=entries[key].replies[name], shown=text)
        for (key, name), text in shown.replies.items()
    }
    pairs = []
    for position, (entry, *names) in enumerate(matches):
        a, b = (responses[entry.key, name] for name in names)
        same, longer = a.shown == b.shown, longer_of(a.shown, b.shown)
        pairs.append(Pair(study=study, position=position, item=a.item, a=a, b=b, identical=same, longer=longer))
    plan_places(study, pairs)
    checks = list(make_checks(study, list(responses.values())))
    check_options(study, len(systems), has_checks=bool(checks))

    insert(list(systems.values()))
    insert(list(items.values()))
    insert(list(responses.values()))
    insert(pairs + checks)
    study.pair_count = len(pairs)
    study.report += shown.notes()


def plan_places(study: Study, pairs: Sequence[Pair]) -> None:
    """Sets how many ratings each pair needs."""
    twice = set(random.Random(study.seed).sample(range(len(pairs)), math.ceil(len(pairs) * study.percent_twice / 100)))
    planned: Counter[tuple[object, ...]] = Counter()

    def comparison(pair: Pair) -> tuple[object, ...]:
        return pair.item.dialogue, *(response.system and response.system.name for response in (pair.a, pair.b))

    for pair in pairs:
        pair.needed = pair.free = study.ratings_per_pair + (pair.position in twice)
        planned[comparison(pair)] += pair.needed
    for pair in pairs:
        pair.planned = planned[comparison(pair)]
    study.places = planned.total()


def insert(rows: list[M]) -> None:
    for start in range(0, len(rows), BATCH):
        type(rows[0])._default_manager.bulk_create(rows[start : start + BATCH])
