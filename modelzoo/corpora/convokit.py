"""ConvoKit's layout, in its older and newer spellings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.text import id_value, text_value
from groundhog_common.turns import SPEAKER_KEYS
from modelzoo.corpora.bundle import Bundle
from modelzoo.corpora.jsonl import label
from modelzoo.corpora.posts import Post
from modelzoo.corpora.reddit import timestamp
from modelzoo.dialogue import ACTS, SPLITS

UTTERANCES = ("utterances.jsonl", "utterances.json")
COMPANIONS = ("conversations.json", "speakers.json", "users.json", "corpus.json", "index.json")


def utterance_files(bundle: Bundle) -> list[PurePosixPath]:
    return [member for member in bundle.members if member.name in UTTERANCES]


def owns(member: PurePosixPath) -> bool:
    return member.name in (*UTTERANCES, *COMPANIONS)


def with_companions(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    """A corpus may be given as its loose files. Uploads lie in a folder each, so a lone corpus takes them all."""
    kits = [path for path in paths if path.name in UTTERANCES]
    groups: dict[Path, list[Path]] = {path: [] for path in paths}
    for path in paths:
        owner = next((kit for kit in kits if len(kits) == 1 or kit.parent == path.parent), None)
        if owner and path.name in COMPANIONS and path in groups and path.is_file():
            groups[owner].append(path)
            del groups[path]
    return groups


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


def time_of(value: Any, where: str) -> float | None:
    """Some corpora give dates."""
    if isinstance(value, str) and value[4:5] == "-":
        with suppress(ValueError):
            date = datetime.fromisoformat(value)
            return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return timestamp(value, where)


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
        name("speaker", "user", *SPEAKER_KEYS),
        text_value(fields.get("text"), f"{where}: `text`"),
        time_of(fields.get("timestamp"), where),
        text_value(about.get("title"), f"{where}: its title"),
        id_value(about.get("subreddit") or own.get("subreddit"), f"{where}: its subreddit"),
        label(act, ACTS, f"{where}: its act"),
    )
