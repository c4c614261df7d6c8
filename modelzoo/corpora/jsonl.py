"""Dialogue JSONL, read and written."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.sampling import drawn_id
from groundhog_common.text import id_value, text_value
from groundhog_common.turns import ListedTurn, read_turns
from modelzoo.dialogue import ACTS, SENTIMENTS, SPLITS, Dialogue, LabelledTurn

MAKERS = ("parent_by", "act_by", "sentiment_by", "amr_by")
ID_KEYS = ("id", "conversation_id", "dialogue_id")
SPELLINGS = {"validation": "valid", "val": "valid", "dev": "valid"}


def dialogue_from(record: dict[str, Any], where: str) -> Dialogue:
    record = folded_keys(record)
    turns = tuple(
        annotated_turn(turn, f"{where}, turn {number}")
        for number, turn in enumerate(read_turns(record["turns"], where), 1)
    )
    title = text_value(record.get("title"), f"{where}: `title`")
    grounding = text_value(record.get("grounding"), f"{where}: `grounding`")
    key = id_value(record.get("id"), f"{where}: `id`") or content_id(title, grounding, turns)
    thread = id_value(record.get("thread"), f"{where}: `thread`") or key
    split = label(record.get("split"), SPLITS, f"{where}: `split`")
    return Dialogue(key, thread, turns, title, grounding, split, id_value(record.get("grounding_by"), where) or None)


def dialogue_with(turns: tuple[LabelledTurn, ...], fields: dict[str, Any], where: str, grounding: str = "") -> Dialogue:
    """For the records of other formats. A `split` such as `train_sft` is read by its first word."""
    title = text_value(fields.get("title"), f"{where}: `title`")
    given = next((id_value(fields[key], f"{where}: `{key}`") for key in ID_KEYS if fields.get(key)), "")
    key = given or content_id(title, grounding, turns)
    split = id_value(fields.get("split"), f"{where}: `split`").partition("_")[0]
    return Dialogue(key, key, turns, title, grounding, label(split, SPLITS, f"{where}: `split`"))


def content_id(title: str, grounding: str, turns: tuple[LabelledTurn, ...]) -> str:
    return drawn_id(title, grounding, *(turn.text for turn in turns))


def annotated_turn(turn: ListedTurn, where: str) -> LabelledTurn:
    amr = turn.fields.get("amr")
    return LabelledTurn(
        turn.id,
        turn.speaker,
        turn.text,
        turn.parent,
        act=label(turn.fields.get("act"), ACTS, f"{where}: `act`"),
        sentiment=label(turn.fields.get("sentiment"), SENTIMENTS, f"{where}: `sentiment`"),
        sentiment_probability=probability(turn.fields.get("sentiment_probability"), where),
        amr=None if amr is None else text_value(amr, f"{where}: `amr`"),
        **{maker: id_value(turn.fields.get(maker), f"{where}: `{maker}`") or None for maker in MAKERS},
    )


def label(value: object, allowed: tuple[str, ...], where: str) -> str | None:
    given = id_value(value, where)
    if not given:
        return None
    spelling = SPELLINGS.get(given.casefold(), given.casefold())
    for name in allowed:
        if name.casefold() == spelling:
            return name
    raise InputError(f"{where} is {given!r}; use one of {', '.join(allowed)}.")


def probability(value: Any, where: str) -> float | None:
    if value is None:
        return None
    problem = InputError(f"{where}: a sentiment's probability must be a number from 0 to 1.")
    try:
        number = float(value)
    except (TypeError, ValueError) as error:
        raise problem from error
    if not 0 <= number <= 1:
        raise problem
    return number


def turn_records(turns: tuple[LabelledTurn, ...]) -> list[dict[str, Any]]:
    return [
        {
            "id": turn.id,
            "speaker": turn.speaker,
            "text": turn.text,
            "reply_to": None if turn.parent is None else turns[turn.parent].id,
            **{
                layer: getattr(turn, layer)
                for layer in ("act", "sentiment", "sentiment_probability", "amr", *MAKERS)
                if getattr(turn, layer) is not None
            },
        }
        for turn in turns
    ]


def lines(dialogues: Iterable[Dialogue]) -> Iterator[str]:
    for dialogue in dialogues:
        record = {name: getattr(dialogue, name) for name in ("id", "thread", "title", "grounding", "split")}
        if dialogue.grounding_by:
            record["grounding_by"] = dialogue.grounding_by
        yield json.dumps(record | {"turns": turn_records(dialogue.turns)}, ensure_ascii=False) + "\n"
