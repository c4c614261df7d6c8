"""The texts that were rated, in the layout of an outputs file, so that the study can be run again."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from evaluation.importing.content import Conversation
from evaluation.models import Item, Output, Study
from evaluation.models.tasks import main_tasks
from evaluation.stats.design import Noun
from groundhog_common.turns import Turn
from groundhog_common.web.pacing import portions
from groundhog_common.web.paging import in_chunks


def rated_outputs(study: Study) -> Iterator[tuple[Item, dict[str, Output]]]:
    rated = {pk for both in main_tasks(study).values_list("a", "b") for pk in both}
    names = dict(study.systems.values_list("pk", "name"))
    for items in portions(in_chunks(study.items.all()), most=100):
        by_item: defaultdict[int, dict[str, Output]] = defaultdict(dict)
        for output in Output.objects.filter(item__in=items).order_by("pk"):
            if output.system_id and output.pk in rated:
                by_item[output.item_id][names[output.system_id]] = output
        yield from ((item, by_item[item.pk]) for item in items if item.pk in by_item)


def as_line(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def item_lines(study: Study, noun: Noun) -> Iterator[str]:
    """A line for each item where all outputs are replies, and otherwise one for each output."""
    for item, outputs in rated_outputs(study):
        if noun == "reply":
            replies = {name: output.text for name, output in outputs.items()}
            yield as_line(about(item) | context(item) | {"responses": replies} | as_shown(item, outputs))
        else:
            for name, output in outputs.items():
                yield as_line(about(item) | {"system": name} | one_output(item, output, noun))


def shown_lines(study: Study) -> Iterator[str]:
    """For conversations. In their own lines, the shown text would be read back as a further output."""
    return (as_line({"id": item.key} | as_shown(item, outputs)) for item, outputs in rated_outputs(study))


def about(item: Item) -> dict[str, Any]:
    record = {"id": item.key, "dialogue": item.dialogue, "title": item.title, "grounding": item.grounding}
    return record | ({"reference": item.reference} if item.reference else {})


def numbered(turns: Sequence[Turn]) -> list[dict[str, str | None]]:
    return [
        {"id": str(n), "speaker": speaker, "text": text, "reply_to": None if parent is None else str(parent + 1)}
        for n, (speaker, text, parent) in enumerate(turns, 1)
    ]


def context(item: Item) -> dict[str, Any]:
    return {"turns": numbered(item.turns), "reply_to": str(item.answers + 1), "speaker": item.speaker}


def as_shown(item: Item, outputs: dict[str, Output]) -> dict[str, Any]:
    shown = {name: output.shown for name, output in outputs.items() if output.shown != output.text}
    return {"shown": shown} | ({"shown_context": item.blinded} if item.blinded else {})


def one_output(item: Item, output: Output, noun: Noun) -> dict[str, Any]:
    content = output.content
    if not isinstance(content, Conversation):
        return context(item) | {"response": content}
    *history, last = content.turns
    if noun == "output" and last.speaker == content.speaker:
        # Beside replies, a conversation is a system's own history with its last reply.
        return {"turns": numbered(history), "speaker": content.speaker, "response": last.text}
    return {"conversation": numbered(content.turns), "speaker": content.speaker}
