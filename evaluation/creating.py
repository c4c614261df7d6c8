"""Makes a study from outputs, or from another study."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Model
from django.utils import timezone

from evaluation import design, practice
from evaluation.importing.items import Context, Entry, Outputs, ThreadTurn
from evaluation.models import Item, Pair, PairKind, Response, Study, StudyState, System
from evaluation.stats.records import A
from evaluation.texts import longer_of, shown_reply, trimmed, without_end_tokens
from groundhog_web.core.errors import InputError
from groundhog_web.core.text import check_name, counted

M = TypeVar("M", bound=Model)
FIXED_BY_RATINGS = ("ratings_per_pair", "percent_twice", "stop_when_decided", "markdown")
OPTIONS = (*FIXED_BY_RATINGS, "rater_cap", "check_every")
BATCH = 1000  # each in its own transaction, so that other studies' raters never wait long
MOST_CHECKS = 100
ABANDONED_AFTER = timedelta(minutes=15)


def create_study(name: str, outputs: Outputs, size: int | None = None, **options: Any) -> Study:
    study = Study(name=name, report=outputs.report(), **options)
    return build(study, plan(outputs, size, study.seed), outputs.systems, size)


def plan(outputs: Outputs, size: int | None, seed: int) -> list[design.Match]:
    entries = outputs.usable()
    if size is None:
        from_runs = any(source["source"] == "run" for source in outputs.systems.values())
        size = design.default_size(entries, from_runs=from_runs)
    return design.choose_pairs(entries, size, seed)


def copy_study(original: Study, name: str, size: int | None = None) -> Study:
    """The same settings, rubric and first `size` pairs, with no raters and no ratings."""
    if size is not None and size < 1:
        raise InputError("A copy needs at least one pair.")
    pairs = original.pairs.filter(kind=PairKind.MAIN).select_related("item", "a__system", "b__system")
    entries: dict[int, Entry] = {}
    matches = []
    for pair in pairs.order_by("position")[:size].iterator():
        entry = entries.setdefault(pair.item_id, entry_from(pair.item))
        replies = {response.system.name: response.text for response in (pair.a, pair.b) if response.system}
        entry.replies |= replies
        matches.append(design.Match(entry, *replies))
    options = {field: getattr(original, field) for field in (*OPTIONS, "seed", "rubric_fields")}
    sources = {system.name: system.source for system in original.systems.all()}
    study = build(Study(name=name, report=[f"Copied from {original.name}."], **options), matches, sources, size)
    practice.copy_practice(original, study)
    return study


def entry_from(item: Item) -> Entry:
    context = Context(tuple(ThreadTurn(*turn) for turn in item.turns), item.answers, item.speaker)
    return Entry(item.key, "", context, item.dialogue, item.title, item.grounding)


def item_from(entry: Entry, study: Study | None) -> Item:
    assert entry.context is not None
    return Item(
        study_id=study.pk if study else None,
        key=entry.key,
        dialogue=entry.thread,
        title=entry.title,
        grounding=entry.grounding,
        turns=[list(turn) for turn in entry.context.turns],
        answers=entry.context.answers,
        speaker=entry.context.speaker,
    )


def shown(item: Item, system: str, text: str) -> str:
    return shown_reply(text, system, f"{item.title}\n{item.context}")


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


def build(study: Study, matches: list[design.Match], sources: Mapping[str, Any], asked: int | None) -> Study:
    check_name(study.name, "study")
    names = sorted({name for match in matches for name in match[1:]})
    check_options(study, len(names), has_checks=True)
    Study.objects.filter(state=StudyState.BUILDING, created_at__lt=timezone.now() - ABANDONED_AFTER).delete()
    try:
        with transaction.atomic():
            study.save()
    except IntegrityError as error:
        raise InputError(f"There is already a study named {study.name!r}. Choose another name.") from error
    try:
        fill(study, matches, {name: System(study=study, name=name, source=sources[name]) for name in names})
        if asked and asked > len(matches):
            study.report.append(f"{asked:,} pairs were asked for, but there are only {len(matches):,}.")
        study.state = StudyState.OPEN
        study.save()
    except BaseException:
        study.delete()
        raise
    return study


def fill(study: Study, matches: list[design.Match], systems: dict[str, System]) -> None:
    items: dict[str, Item] = {}
    responses: dict[tuple[str, str], Response] = {}
    for entry, *names in matches:
        item = items.get(entry.key) or items.setdefault(entry.key, item_from(entry, study))
        for name in names:
            if (entry.key, name) not in responses:
                text = entry.replies[name]
                responses[entry.key, name] = Response(
                    item=item, system=systems[name], text=text, shown=shown(item, name, text)
                )
    pairs = []
    for position, (entry, *names) in enumerate(matches):
        a, b = (responses[entry.key, name] for name in names)
        same, longer = a.shown == b.shown, longer_of(a.text, b.text)
        pairs.append(Pair(study=study, position=position, item=a.item, a=a, b=b, identical=same, longer=longer))
    plan_places(study, pairs)
    checks = list(attention_checks(study, list(responses.values())))
    check_options(study, len(systems), has_checks=bool(checks))

    insert(list(systems.values()))
    insert(list(items.values()))
    insert(list(responses.values()))
    insert(pairs + checks)
    study.pair_count = len(pairs)
    replies = [(response.text, response.shown) for response in responses.values()]
    study.report += display_notes(replies, sum(pair.identical for pair in pairs))


def display_notes(replies: Sequence[tuple[str, str]], identical: int) -> Iterator[str]:
    """`replies` has each reply's exact text, and what raters see of it."""
    if identical:
        yield f"{counted(identical, 'pair')} of identical replies, shown and scored once."
    if ended := sum(without_end_tokens(text) != text.rstrip() for text, _ in replies):
        yield f"A closing token such as </s> is not shown in {counted(ended, 'reply', 'replies')}."
    if hidden := sum(seen != trimmed(text) for text, seen in replies):
        yield f"A system's own name is hidden from raters in {counted(hidden, 'reply', 'replies')}."


def preview_notes(matches: Sequence[design.Match]) -> Iterator[str]:
    replies: dict[tuple[str, str], tuple[str, str]] = {}
    for entry, *names in matches:
        item = item_from(entry, None)
        for name in names:
            if (entry.key, name) not in replies:
                replies[entry.key, name] = entry.replies[name], shown(item, name, entry.replies[name])
    identical = sum(replies[entry.key, a][1] == replies[entry.key, b][1] for entry, a, b in matches)
    return display_notes(list(replies.values()), identical)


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


def attention_checks(study: Study, responses: list[Response]) -> Iterator[Pair]:
    """A reply beside one from another dialogue. Long replies are used, since a short one may fit anywhere."""
    longest: dict[str, Response] = {}
    for response in sorted(responses, key=lambda r: len(r.shown), reverse=True):
        if response.shown:
            longest.setdefault(response.item.dialogue, response)
    pool = list(longest.values())[: max(2, min(MOST_CHECKS, len(longest) // 2))]
    random.Random(study.seed).shuffle(pool)
    position = 0
    for place, own in enumerate(pool):
        others = [r for r in pool[place + 1 :] + pool[:place] if r.shown != own.shown]
        if others:
            foreign = next((r for r in others if r.item.title != own.item.title), others[0])
            yield Pair(study=study, kind=PairKind.CHECK, position=position, item=own.item, a=own, b=foreign, expected=A)
            position += 1


def insert(rows: list[M]) -> None:
    for start in range(0, len(rows), BATCH):
        type(rows[0])._default_manager.bulk_create(rows[start : start + BATCH])
