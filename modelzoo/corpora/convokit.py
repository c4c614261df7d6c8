"""ConvoKit's layout, in its older and newer spellings."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.text import id_value, text_value
from modelzoo.corpora.bundle import Bundle
from modelzoo.corpora.jsonl import label
from modelzoo.corpora.posts import Post
from modelzoo.corpora.reddit import timestamp
from modelzoo.dialogue import ACTS, SPLITS


def utterance_files(bundle: Bundle) -> list[PurePosixPath]:
    return [member for member in bundle.members if member.name in ("utterances.jsonl", "utterances.json")]


def is_utterance(record: dict[str, Any]) -> bool:
    return "text" in record and ("conversation_id" in record or "root" in record)


def read(bundle: Bundle, member: PurePosixPath) -> Iterator[Post]:
    """A folder named train, valid or test gives its split."""
    about = member.with_name("conversations.json")
    conversations = bundle.json_object(about) if about in bundle.sizes else {}
    split = member.parent.name if member.parent.name in SPLITS else None
    for where, record in bundle.records(member):
        yield post_from(record, where, conversations)._replace(split=split)


def metadata(record: object) -> dict[str, Any]:
    inner = record.get("meta", record) if isinstance(record, dict) else None
    return folded_keys(inner) if isinstance(inner, dict) else {}


def post_from(record: dict[str, Any], where: str, conversations: dict[str, Any]) -> Post:
    fields, own = folded_keys(record), metadata(record)

    def name(*keys: str) -> str:
        return next(filter(None, (id_value(fields.get(key), f"{where}: `{key}`") for key in keys)), "")

    thread, key = name("conversation_id", "root"), name("id")
    if not thread or not key:
        raise InputError(f"{where}: an utterance needs an `id` and a `conversation_id`.")
    about, act = metadata(conversations.get(thread)), own.get("majority_type") or own.get("majority_label")
    return Post(
        thread,
        key,
        name("reply_to") or None,
        name("speaker", "user"),
        text_value(fields.get("text"), f"{where}: `text`"),
        timestamp(fields.get("timestamp"), where),
        text_value(about.get("title"), f"{where}: its title"),
        id_value(about.get("subreddit") or own.get("subreddit"), f"{where}: its subreddit"),
        label(act, ACTS, f"{where}: its act"),
    )
