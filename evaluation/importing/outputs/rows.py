"""The rows of an outputs file as entries, once its columns have their roles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluation.importing.content import Content, Context, Conversation, transcript
from evaluation.importing.contexts import joined, read_context
from evaluation.importing.conversations import read_conversation
from evaluation.importing.items import Entry, Outputs, Tags
from evaluation.importing.outputs.by_turn import entries_by_turn
from evaluation.importing.outputs.cells import cells_of, lists_note, one_text, tag_text, whole_text
from evaluation.importing.outputs.roles import (
    CHAT,
    CONTEXTS,
    CONVERSATION,
    NAMES,
    OF_PAIRS,
    OUTPUTS,
    PROMPTS,
    REPLY,
    check_roles,
)
from evaluation.importing.profiles import both_names
from evaluation.importing.reading import IGNORE, TAG, Reading, unread_entries
from evaluation.importing.tables.records import is_talk
from evaluation.importing.words import FILLERS, by_sides, is_plain_reply, last_name
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.sampling import draw
from groundhog_common.text import counted, id_value, listed, text_value

SOURCE = {"source": "file"}
NO_QUESTION = "with an id that no question has"
SHORT = ("id", "dialogue", "turn", "system", "system_a", "system_b", "systems", "reply_to", "speaker")


def add_reading(outputs: Outputs, reading: Reading) -> None:
    check_roles(reading)
    outputs.files += 1
    rows = Rows(reading, outputs)
    for position in range(len(reading.sheet.rows)):
        for entry in rows.entries(position):
            outputs.add(entry, SOURCE)
    if reading.having("questions", *CONTEXTS) and not reading.having(*OUTPUTS):
        outputs.has_questions_file = True
    if rows.needs_questions and len(rows.left_out.get(NO_QUESTION, ())) == len(reading.sheet.rows):
        raise InputError(f"{reading.sheet.name}: none of its ids is in the file of questions. Check that ids match.")
    outputs.left_out += [*reading.sheet.notes, *lists_note(reading), *unread_entries(reading, OUTPUTS), *rows.notes()]
    outputs.unused += [column for column in reading.having(TAG, IGNORE, "reference") if column not in outputs.unused]


def system_names(reading: Reading, columns: list[str]) -> dict[str, str]:
    """Of columns that name their system: `chosen`, for `chosen.value`."""

    def shortened(column: str) -> str:
        start, _, last = column.rpartition(".")
        is_plain = last.isdecimal() or last in (*FILLERS, "value") or is_plain_reply(last)
        return start if reading.sheet.is_nested(column) and is_plain else column

    short = [shortened(column) for column in columns]
    return dict(zip(columns, short if len(set(short)) == len(short) else columns, strict=True))


class Rows:
    def __init__(self, reading: Reading, outputs: Outputs) -> None:
        self.reading, self.outputs = reading, outputs
        roles = {column: role for column, role in reading.listed_roles().items() if role != IGNORE}
        self.cells = {column: cells_of(reading, column) for column in roles}
        self.by_role = {role: self.cells[column] for column, role in roles.items()}
        self.short = [(role, self.by_role[role]) for role in SHORT if role in self.by_role]
        order = {name: place for place, name in enumerate(NAMES["context"])}
        contexts = sorted(reading.having(*CONTEXTS), key=lambda c: order.get(folded(last_name(c)), len(order)))
        self.contexts = [self.cells[column] for column in contexts]
        self.prompts = {place for place, column in enumerate(contexts) if folded(last_name(column)) in PROMPTS}
        self.documents = [part for part in ("title", "grounding", "reference") if part in self.by_role]

        replies = reading.having(*OUTPUTS)
        of_row = reading.having("system") or reading.system
        own = [c for c in replies if roles[c] == REPLY or (roles[c] in (CHAT, CONVERSATION) and not of_row)]
        names = system_names(reading, own)
        self.replies = [(roles[column], names.get(column, ""), self.cells[column]) for column in replies]
        self.holds_pairs = bool(reading.having(*OF_PAIRS))
        self.side_tags = by_sides(reading.having(TAG)) if self.holds_pairs else {}
        self.side_tags.pop("", None)
        sided = {column for both in self.side_tags.values() for column in both}
        self.tags = [column for column in reading.having(TAG) if column not in sided]
        has_context = reading.having("questions", CHAT, CONVERSATION, *CONTEXTS, *OF_PAIRS)
        self.needs_questions = outputs.has_questions_file and not has_context
        self.left_out: dict[str, list[str]] = {}
        self.golds = 0

    def entries(self, position: int) -> list[Entry]:
        where = self.reading.sheet.where(position)
        short = {role: id_value(cells[position], f"{where}: the {role}") for role, cells in self.short}
        if "systems" in short:
            short["system_a"], short["system_b"] = both_names(short["systems"], where)
        given = self.given_replies(position, short, where)
        if given is None:
            return []
        key = self.reading.id_prefix + short["id"] if short.get("id") else ""
        if "id" in short and not key:
            raise InputError(f"{where}: the id is missing.")
        entry = Entry(key, where, dialogue=short.get("dialogue", ""))
        if self.tags or self.side_tags:
            entry.tags = self.tags_in(position, short)
        if short.get("turn") and key:
            entry.key, entry.dialogue = f"{key}-{short['turn']}", entry.dialogue or key
        documents = {part: self.by_role[part][position] for part in self.documents}
        questions = self.by_role["questions"][position] if "questions" in self.by_role else None
        by_turn = questions is not None or entry.key in self.outputs.questions
        if self.needs_questions and not by_turn and entry.key not in self.outputs.entries:
            self.left_out.setdefault(NO_QUESTION, []).append(where)
            return []
        reference = documents.pop("reference", None) if by_turn else None
        for part, cell in documents.items():
            setattr(entry, part, whole_text(cell, f"{where}: the {part}"))

        if by_turn:
            replies = {system: cell for system, (_, cell) in given.items()}
            entry.key = entry.key or f"{draw(repr(questions)):016x}"
            return entries_by_turn(self.outputs, entry, questions, replies, reference, is_pair=self.holds_pairs)
        self.fill(entry, position, short, given)
        if self.holds_pairs:
            self.outputs.set_apart(entry, entry.replies)
        return [entry]

    def given_replies(self, position: int, short: dict[str, str], where: str) -> dict[str, tuple[str, Any]] | None:
        """Each system's role and cell. None for a row to leave out."""
        given = {}
        for role, system, cells in self.replies:
            if (cell := cells[position]) is None or (cell == "" and role.startswith((CHAT, CONVERSATION))):
                continue
            name_role = f"system{role[-2:]}" if role in OF_PAIRS else "system"
            system = system or short.get(name_role, self.reading.system)
            if not system:
                raise InputError(f"{where}: the system's name is missing.")
            if system in given:
                if not self.holds_pairs:
                    raise InputError(f"{where}: two columns have the reply of {system}.")
                self.left_out.setdefault("with one system on both sides", []).append(where)
                return None
            given[system] = role, cell
        if self.replies and not given and not short.get("system", "-"):
            self.left_out.setdefault("with no system and no reply", []).append(where)
            return None
        return given

    def fill(self, entry: Entry, position: int, short: dict[str, str], given: dict[str, tuple[str, Any]]) -> None:
        """Adds the context and the replies, and the key if the file has no ids."""
        where, speaker, reply_to = entry.where, short.get("speaker", ""), short.get("reply_to", "")
        context = read_context([cells[position] for cells in self.contexts], where, reply_to, speaker, self.prompts)
        chats = []
        for system, (role, cell) in given.items():
            is_chat = role == CHAT or (not isinstance(cell, str) and is_talk(cell) and len(cell) > 1)
            if is_chat or role.startswith(CONVERSATION):
                entry.replies[system] = read_conversation(cell, system, speaker, where)
                chats += [] if role.startswith(CONVERSATION) else [system]
            else:
                entry.replies[system] = reply_text(cell, system, where)
        if chats:
            context = take_last_messages(entry.replies, chats, context)
        elif context and len(context.turns) > 1 and not reply_to and "whole_context" not in self.by_role:
            context = self.without_gold(entry, context)
        entry.key = entry.key or key_from(entry, context, self.outputs.per_task)
        if not entry.key:
            raise InputError(f"{where}: the context is missing.")
        if "system_prompt" in self.by_role:
            prompt = whole_text(self.by_role["system_prompt"][position], f"{where}: the system prompt")
            context = context and context.with_prompt(prompt)
            if not context:
                entry.replies = {
                    s: r if isinstance(r, str) else r.with_prompt(prompt) for s, r in entry.replies.items()
                }
        entry.context = context

    def without_gold(self, entry: Entry, context: Context) -> Context:
        if not context.ends_in_a_machines_reply or not all(isinstance(reply, str) for reply in entry.replies.values()):
            return context
        *turns, last = context.turns
        if last.text.strip() and (len(entry.replies) != 1 or last.text not in entry.replies.values()):
            entry.reference = entry.reference or last.text
            self.golds += 1
        return Context(tuple(turns), len(turns) - 1, context.speaker)

    def tags_in(self, position: int, short: dict[str, str]) -> Tags:
        tags: dict[str, str | dict[str, str]] = {
            column: text for column in self.tags if (text := tag_text(self.cells[column][position]))
        }
        for name, both in self.side_tags.items():
            sides = zip((short["system_a"], short["system_b"]), both, strict=True)
            tags[name] = {system: tag_text(self.cells[column][position]) for system, column in sides}
        return tags

    def notes(self) -> Iterator[str]:
        name = self.reading.sheet.name
        for reason, places in self.left_out.items():
            lines = listed([place.removeprefix(f"{name}, ") for place in places])
            yield f"{name}: left out {counted(len(places), 'row')} {reason} ({lines})."
        if self.golds:
            yield (
                f"{name}: the context ends in the assistant's own turn in {counted(self.golds, 'row')}. That is taken "
                "for the gold answer, and not shown. If the replies answer it, give the column the role whole_context."
            )


def reply_text(cell: object, system: str, where: str) -> str:
    if isinstance(cell, str):
        return text_value(cell, f"{where}: the reply of {system}")
    if isinstance(cell, list) and len(cell) > 1:
        raise InputError(
            f"{where}: {system} has a list of {len(cell)} replies. If they answer a question's turns, give the file of "
            "questions too. Otherwise name one by its path, such as --column NAME.0=response."
        )
    return one_text(cell, f"{where}: the reply of {system}")


def take_last_messages(replies: dict[str, Content], chats: list[str], context: Context | None) -> Context | None:
    """Makes these systems' chats replies, and returns their context. Chats that differ earlier stay whole."""
    talks = [talk for system in chats if isinstance(talk := replies[system], Conversation)]
    start = talks[0].start()
    if not all(talk.ends_in_reply and talk.start().same_words(start) for talk in talks):
        return context
    replies.update({system: talk.turns[-1].text for system, talk in zip(chats, talks, strict=True)})
    turns = joined(context.turns, start.turns)[0] if context else start.turns
    return replace(start, turns=tuple(turns), answers=len(turns) - 1) if turns else None


def key_from(entry: Entry, context: Context | None, per_task: int) -> str:
    """Without ids, replies to the same words belong together, and so do conversations with the same partner's turns."""
    dialogue = [entry.dialogue] if entry.dialogue else []
    if context is not None:
        return f"{draw(*dialogue, *context.words()):016x}"
    talks = [reply for reply in entry.replies.values() if isinstance(reply, Conversation)]
    if per_task == 2 and len(talks) == 1:
        return f"{draw(*dialogue, *talks[0].told()):016x}"
    return f"{draw(*(transcript(talk.turns) for talk in talks)):016x}" if talks else entry.dialogue
