"""Picks the reader for a file, or for each of its records."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import folded, folded_keys
from modelzoo.corpora import authors, chats, convokit, jsonl, reddit, text_files, units
from modelzoo.corpora.bundle import Bundle
from modelzoo.corpora.formats import FORMATS_READ, Format, UnknownFormat
from modelzoo.corpora.posts import Post
from modelzoo.corpora.report import ImportReport
from modelzoo.corpora.splits import split_named_by
from modelzoo.dialogue import Dialogue

Entries = Iterator[tuple[Format, Dialogue | Post]]

PICKLE = b"\x80"
JSON_START = re.compile(r'\{|\[\s*(?:[\[\]{"]|$)|$')
WRAPPERS = ("data", "dialogues", "conversations")
BY_ID = (Format.TOPICAL_CHAT, Format.UNITS)  # a `messages` list under some key is as likely a request or a reply
# These have no field for the split, and are published as one file for each.
SPLIT_BY_NAME = (Format.MESSAGES, Format.TOPICAL_CHAT, Format.UNITS, Format.DAILY_DIALOG, Format.PERSONA_CHAT)


def read_file(bundle: Bundle, member: PurePosixPath, report: ImportReport) -> Entries:
    """Raises UnknownFormat only where nothing in the file is in a known format."""
    split = split_named_by(member)
    for kind, entry in entries_of(bundle, member, report):
        if split and kind in SPLIT_BY_NAME and isinstance(entry, Dialogue) and not entry.split:
            report.changed[f"dialogues put in {split} by the name of their file or folder"] += 1
            yield kind, replace(entry, split=split)
        else:
            yield kind, entry


def entries_of(bundle: Bundle, member: PurePosixPath, report: ImportReport) -> Entries:
    with bundle.unpacked(member) as stream:
        if stream.peek(1).startswith(PICKLE):
            for where, record in authors.pickled_records(member.name, stream):
                yield Format.AUTHORS, authors.dialogue_from(record, where)
            return
        start = stream.read(limits.MB)
    first_line = start.decode(json.detect_encoding(start), "replace").lstrip(" \t\r\n,\ufeff").partition("\n")[0]
    if JSON_START.match(first_line):
        yield from json_entries(bundle, member, report)
    elif kind := text_files.format_of(first_line):
        read = text_files.daily_dialog if kind is Format.DAILY_DIALOG else text_files.persona_chat
        yield from ((kind, dialogue) for dialogue in read(bundle.lines(member), report))
    elif bundle.single or member.suffix.lower() == ".txt":
        raise UnknownFormat(f"{member.name} does not start like any known format.")
    else:
        raise InputError(f"{member.name}, line 1: not valid JSON. {FORMATS_READ}")


def json_entries(bundle: Bundle, member: PurePosixPath, report: ImportReport) -> Entries:
    unknown, any_known = "", False
    try:
        for place, outer in bundle.records(member):
            for where, record, kind in unwrapped(outer, place):
                if kind is None:
                    unknown = unknown or f"{where}: a dialogue needs `turns`, `messages`, `conversations` or `edus`."
                else:
                    any_known = True
                    yield from ((kind, entry) for entry in read_record(kind, record, where, report))
                if unknown and any_known:
                    raise InputError(f"{unknown} {FORMATS_READ}")
    except InputError as error:
        if any_known:
            raise
        raise InputError(f"{error} {FORMATS_READ}") from error
    if unknown:
        raise UnknownFormat(unknown)


def unwrapped(record: dict[str, Any], where: str) -> Iterator[tuple[str, Any, Format | None]]:
    """The record itself, or the dialogues that it holds in a list or under their ids."""
    kind = format_of(record)
    if kind in (None, Format.MESSAGES):
        inner: Any = record
        while isinstance(inner, dict) and (key := next((k for k in inner if folded(k) in WRAPPERS), None)):
            inner = inner[key]
        if isinstance(inner, list) and any(map(format_of, inner)):
            return ((f"{where}, dialogue {n}", part, format_of(part)) for n, part in enumerate(inner, 1))
        if kind is None and isinstance(inner, dict) and any(format_of(part) in BY_ID for part in inner.values()):
            keyed = {key: {"id": key} | part if isinstance(part, dict) else part for key, part in inner.items()}
            return ((f"{where}, dialogue {key!r}", part, format_of(part)) for key, part in keyed.items())
    return iter([(where, record, kind)])


def format_of(record: object) -> Format | None:
    if not isinstance(record, dict):
        return None
    if authors.is_record(record):
        return Format.AUTHORS
    if record.get("kind") == "Listing" or reddit.is_post(record):
        return Format.REDDIT
    if convokit.is_utterance(record):
        return Format.CONVOKIT
    fields = folded_keys(record)
    if not isinstance(fields.get("turns"), list):  # some chat logs count their turns under that key
        if isinstance(fields.get("edus"), list):
            return Format.UNITS
        if chats.message_list(fields) is not None:
            return Format.MESSAGES
        if chats.is_topical(fields):
            return Format.TOPICAL_CHAT
    return Format.JSONL if "turns" in fields else None


def read_record(kind: Format, record: dict[str, Any], where: str, report: ImportReport) -> Iterable[Dialogue | Post]:
    match kind:
        case Format.REDDIT if record.get("kind") == "Listing":
            return reddit.listing_posts(record, where, report)
        case Format.REDDIT:
            return [reddit.post_from(record, where)]
        case Format.CONVOKIT:
            return [convokit.post_from(record, where, {})]
        case Format.AUTHORS:
            return [authors.dialogue_from(record, where)]
        case Format.MESSAGES:
            return [chats.dialogue_from(folded_keys(record), where, report)]
        case Format.TOPICAL_CHAT:
            return [chats.topical_dialogue(folded_keys(record), where, report)]
        case Format.UNITS:
            return [units.dialogue_from(folded_keys(record), where, report)]
    return [jsonl.dialogue_from(record, where)]
