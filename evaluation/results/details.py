"""The tags and the lengths of what was rated, which only slices and judges need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from django.db.models import QuerySet

from evaluation.importing.content import own_words
from evaluation.models import Item, Output, Study
from evaluation.models.tasks import main_tasks
from evaluation.stats.records import Rating
from evaluation.stats.slices import CONTEXT_LENGTH, LENGTHS, MOST_NUMBERS, of_both
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import listed


def items_in_tasks(study: Study) -> QuerySet[Item]:
    return study.items.filter(pk__in=main_tasks(study).values("item"))


def tags_of(study: Study) -> list[str]:
    """All that the results can be broken down by."""
    found = {tag for tags in items_in_tasks(study).exclude(tags={}).values_list("tags", flat=True) for tag in tags}
    return list(dict.fromkeys([*sorted(found), *LENGTHS]))


def known_tags(study: Study, asked: Sequence[str]) -> list[str]:
    """In the study's own spelling."""
    tags = tags_of(study) if asked else []
    spellings = {folded(tag): tag for tag in tags} | {tag: tag for tag in tags}
    if unknown := [tag for tag in asked if tag not in spellings and folded(tag) not in spellings]:
        raise InputError(f"{study.name} has no tag {unknown[0]!r}. Its results can go by {listed(tags, 20)}.")
    return list(dict.fromkeys(spellings.get(tag) or spellings[folded(tag)] for tag in asked))


def with_details(study: Study, ratings: Iterable[Rating]) -> Iterator[Rating]:
    """A reply's length is that of what raters saw of it."""
    rated = list(ratings)  # first, so that each has its task among those read below
    items = items_in_tasks(study)
    about = {item.key: (item.tags, len(item.context.strip())) for item in items.iterator()}
    outputs = Output.objects.filter(item__in=items).exclude(system=None)
    lengths = {
        (key, system): len(own_words(Output(shown=shown, shown_conversation=talk).shown_content).strip())
        for key, system, shown, talk in outputs.values_list("item__key", "system__name", "shown", "shown_conversation")
    }
    for rating in rated:
        (tags, context), a, b = about[rating.item], rating.system_a, rating.system_b
        own = {
            name: tag if isinstance(tag, str) else of_both(tag.get(a, ""), tag.get(b, "")) for name, tag in tags.items()
        }
        yield rating._replace(tags=own, lengths=(context, lengths[rating.item, a], lengths[rating.item, b]))


def telling_tag(study: Study) -> str:
    """To begin with: the first that puts the items into a few groups, or else the context's length."""
    values = defaultdict(set)
    for tags in items_in_tasks(study).exclude(tags={}).values_list("tags", flat=True):
        for name, tag in tags.items():
            values[name].add(tag if isinstance(tag, str) else "")
    return next((name for name in sorted(values) if 1 < len(values[name]) <= MOST_NUMBERS), CONTEXT_LENGTH)
