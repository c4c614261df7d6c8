"""CMU Document Grounded Conversations (Zhou, Prabhumoye and Black, 2018)."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from groundhog_common.errors import InputError
from groundhog_common.text import id_value, text_value
from modelzoo.corpora.bundle import Bundle
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import SPLITS, Dialogue, LabelledTurn

FACTS = {"director": "Director", "year": "Year", "genre": "Genre", "cast": "Cast", "rating": "Ratings"}
SCENES = ("1", "2", "3")


def chats(bundle: Bundle) -> list[PurePosixPath]:
    return [m for m in bundle.members if m.suffix == ".json" and m.parent.parent.name == "Conversations"]


def owns(member: PurePosixPath) -> bool:
    return member.suffix == ".json" and (
        member.parent.name == "WikiData" or member.parent.parent.name == "Conversations"
    )


def read(bundle: Bundle, report: ImportReport) -> Iterator[Dialogue]:
    documents = {}
    member = None
    try:
        for member in bundle.members:
            if member.suffix == ".json" and member.parent.name == "WikiData":
                document = bundle.json_object(member)
                documents[document["wikiDocumentIdx"]] = title_and_grounding(document, member.name)
        for member in chats(bundle):
            chat = bundle.json_object(member)
            if chat["wikiDocumentIdx"] not in documents:
                raise InputError(f"{member.name}: its document, {chat['wikiDocumentIdx']}, is not in WikiData/.")
            title, grounding = documents[chat["wikiDocumentIdx"]]
            key = id_value(member.stem, member.name)
            split = member.parent.name if member.parent.name in SPLITS else None
            yield Dialogue(key, key, turns(chat["history"], member.name, report), title, grounding, split)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{member} is not in CMU DoG's layout (at {error}).") from error


def title_and_grounding(document: dict[str, Any], where: str) -> tuple[str, str]:
    """The introduction comes first, because truncation keeps the start."""
    film = document["0"]
    parts = [
        film["introduction"],
        " ".join(f"{label}: {joined(film[key], '; ')}." for key, label in FACTS.items() if film.get(key)),
        *(document.get(scene, "") for scene in SCENES),
        joined(film.get("critical_response", []), " "),
    ]
    grounding = "\n\n".join(part.strip() for part in parts if part.strip())
    return text_value(film["movieName"], where).strip(), text_value(grounding, where)


def joined(value: str | list[str], separator: str) -> str:
    return separator.join(part.strip() for part in ([value] if isinstance(value, str) else value))


def turns(messages: list[dict[str, Any]], where: str, report: ImportReport) -> tuple[LabelledTurn, ...]:
    texts = [(id_value(m["uid"], where), text_value(m["text"], f"{where}: a message").strip()) for m in messages]
    spoken = [(speaker, text) for speaker, text in texts if text]
    report.skipped["empty messages"] += len(texts) - len(spoken)
    return tuple(
        LabelledTurn(str(number), speaker, "\n".join(text for _, text in run))
        for number, (speaker, run) in enumerate(groupby(spoken, key=lambda message: message[0]), 1)
    )
