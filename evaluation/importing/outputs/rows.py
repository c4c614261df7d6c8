"""The rows of an outputs file as entries, once its columns have their roles."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from evaluation.importing.contexts import read_context
from evaluation.importing.conversations import read_conversation
from evaluation.importing.entry import Entry, Tags
from evaluation.importing.items import Outputs
from evaluation.importing.outputs import texts
from evaluation.importing.outputs.authors import authors_of
from evaluation.importing.outputs.by_turn import entries_by_turn
from evaluation.importing.outputs.cells import cells_of, lists_note, tag_text, whole_text
from evaluation.importing.outputs.roles import (
    CHAT,
    CONTEXTS,
    CONVERSATION,
    NAMES,
    OF_PAIRS,
    OUTPUTS,
    PROMPTS,
    WITH_A_CONTEXT,
    check_roles,
    has_contexts,
    outputs_by_side,
)
from evaluation.importing.reading import IGNORE, TAG, Reading, unread_entries
from evaluation.importing.tables.records import is_talk
from evaluation.importing.words import by_sides, last_name
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.sampling import drawn_id
from groundhog_common.text import counted, id_value, listed

SOURCE = {"source": "file"}
NO_QUESTION = "with an id that no question has"
SHORT = ("id", "dialogue", "turn", "reply_to", "speaker")
Given = dict[str, tuple[str, Any]]  # each system's role and cell


def add_reading(outputs: Outputs, reading: Reading) -> None:
    check_roles(reading)
    has_questions, has_outputs = has_contexts(reading), reading.having(*OUTPUTS)
    outputs.files += 1
    outputs.reference_files += not has_questions and not has_outputs and bool(reading.having("reference"))
    rows = Rows(reading, outputs)
    for position in range(len(reading.sheet.rows)):
        for entry in rows.entries(position):
            outputs.add(entry, SOURCE)
    if len(rows.left_out.get(NO_QUESTION, ())) == len(reading.sheet.rows):
        raise InputError(f"{reading.sheet.name}: none of its ids is in the file of questions. Check that ids match.")
    if has_questions and not has_outputs:
        outputs.has_questions_file = True
    outputs.left_out += [*reading.sheet.notes, *lists_note(reading), *unread_entries(reading, OUTPUTS), *rows.notes()]
    outputs.unused += [column for column in reading.having(TAG, IGNORE, "reference") if column not in outputs.unused]


class Rows:
    """All that is the same for every row is worked out once, since a file may have a million."""

    def __init__(self, reading: Reading, outputs: Outputs) -> None:
        self.reading, self.outputs = reading, outputs
        roles = {column: role for column, role in reading.listed_roles().items() if role != IGNORE}
        self.cells = {column: cells_of(reading, column) for column in roles}
        self.by_role = {role: self.cells[column] for column, role in roles.items()}
        self.short = [(role, self.by_role[role]) for role in SHORT if role in self.by_role]
        self.documents: list[str] = [part for part in ("title", "grounding", "reference") if part in self.by_role]

        order = {name: place for place, name in enumerate(NAMES["context"])}
        contexts = sorted(reading.having(*CONTEXTS), key=lambda c: order.get(folded(last_name(c)), len(order)))
        self.contexts = [self.cells[column] for column in contexts]
        self.prompts = {place for place, column in enumerate(contexts) if folded(last_name(column)) in PROMPTS}
        has_context = reading.having("continuation", *WITH_A_CONTEXT, *OF_PAIRS)
        self.needs_questions = outputs.has_questions_file and not has_context

        authors = authors_of(reading)
        self.replies = [(roles[column], names, self.cells[column]) for column, names in authors.items()]
        # Such as length_a and length_b, which belong to the systems and not to the sides.
        self.sides = [authors[column] for side in outputs_by_side(reading) for column in side]
        self.side_tags = by_sides(reading.having(TAG)) if len(self.sides) == 2 else {}
        self.side_tags.pop("", None)
        sided = {column for both in self.side_tags.values() for column in both}
        self.tags = [column for column in reading.having(TAG) if column not in sided]

        self.left_out: defaultdict[str, list[str]] = defaultdict(list)
        self.golds = 0

    def entries(self, position: int) -> list[Entry]:
        where = self.reading.sheet.where(position)
        if (given := self.given_replies(position, where)) is None:
            return []
        short = {role: id_value(cells[position], f"{where}: the {role}") for role, cells in self.short}
        if short.get("id") == "":
            raise InputError(f"{where}: the id is missing. Every row needs its own, even where cells look merged.")
        entry = Entry(self.reading.id_prefix + short.get("id", ""), where, dialogue=short.get("dialogue", ""))
        if self.tags or self.side_tags:
            entry.tags = self.tags_in(position)
        if "questions" in self.by_role or entry.key in self.outputs.questions:
            return self.by_turn(entry, position, given)

        turn = f"-{short['turn']}" if short.get("turn") else ""
        if self.needs_questions and entry.key + turn not in self.outputs.entries:
            self.left_out[NO_QUESTION].append(where)
            return []
        self.add_documents(entry, position, self.documents)
        self.add_texts(entry, position, short, given)
        if turn:
            entry.key, entry.dialogue = entry.key + turn, entry.thread
        if self.sides:
            self.outputs.set_apart(entry, entry.replies)
        return [entry]

    def given_replies(self, position: int, where: str) -> Given | None:
        """None for a row to leave out."""
        given: Given = {}
        system = "-"
        for role, systems, cells in self.replies:
            system, cell = systems[position], cells[position]
            if cell is None or (cell == "" and role.startswith((CHAT, CONVERSATION))):
                continue
            if not system:
                raise InputError(f"{where}: the system's name is missing.")
            if system in given:
                if not self.sides:
                    raise InputError(f"{where}: two columns have the reply of {system}.")
                self.left_out["with one system on both sides"].append(where)
                return None
            given[system] = role, cell
        if not given and not system:  # a request that failed
            self.left_out["with no system and no reply"].append(where)
            return None
        return given

    def add_documents(self, entry: Entry, position: int, parts: list[str]) -> None:
        for part in parts:
            setattr(entry, part, whole_text(self.by_role[part][position], f"{entry.where}: the {part}"))

    def by_turn(self, entry: Entry, position: int, given: Given) -> list[Entry]:
        self.add_documents(entry, position, [part for part in self.documents if part != "reference"])
        questions, reference = (
            self.by_role[r][position] if r in self.by_role else None for r in ("questions", "reference")
        )
        if questions is None and entry.key not in self.outputs.questions:
            raise InputError(f"{entry.where}: the questions are missing.")
        entry.key = entry.key or drawn_id(repr(questions))
        replies = {system: cell for system, (_, cell) in given.items()}
        return entries_by_turn(self.outputs, entry, questions, replies, reference, is_pair=bool(self.sides))

    def add_texts(self, entry: Entry, position: int, short: dict[str, str], given: Given) -> None:
        """The context and the replies, and the key if the file has no ids."""
        where, speaker, reply_to = entry.where, short.get("speaker", ""), short.get("reply_to", "")
        cells = [column[position] for column in self.contexts]
        context = read_context(cells, where, reply_to, speaker, self.prompts)
        chats = []
        for system, (role, cell) in given.items():
            if role.startswith(CONVERSATION):
                entry.replies[system] = read_conversation(cell, system, speaker, where)
            elif role == CHAT or (isinstance(cell, list) and len(cell) > 1 and is_talk(cell)):
                entry.replies[system] = read_conversation(cell, system, speaker, where)
                chats.append(system)
            else:
                entry.replies[system] = texts.reply_text(cell, system, where)
        if chats:
            context = texts.take_last_messages(entry.replies, chats, context)
        elif context is None and "continuation" in self.by_role:
            context = texts.take_shared_start(entry.replies)
        elif context and not reply_to and context.ends_in_a_machines_reply and self.may_end_in_gold(cells):
            context, is_gold = texts.take_gold(entry, context)
            self.golds += is_gold
        entry.context = context
        entry.key = entry.key or texts.key_from(entry, self.outputs.per_task)
        if not entry.key:
            raise InputError(
                f"{where}: the context is missing. Raters need one to judge by: write one, or remove the row."
            )
        if "system_prompt" in self.by_role:
            texts.add_prompt(entry, whole_text(self.by_role["system_prompt"][position], f"{where}: the system prompt"))

    def may_end_in_gold(self, cells: list[Any]) -> bool:
        """A prompt is what a system was given, even if it quotes a chat or begins the reply."""
        is_prompt = len(cells) - 1 in self.prompts and isinstance(cells[-1], str)
        return not is_prompt and not self.by_role.keys() & {"whole_context", CONVERSATION, "conversation_a"}

    def tags_in(self, position: int) -> Tags:
        tags: dict[str, str | dict[str, str]] = {
            column: text for column in self.tags if (text := tag_text(self.cells[column][position]))
        }
        for name, both in self.side_tags.items():
            sides = zip(self.sides, both, strict=True)
            tags[name] = {systems[position]: tag_text(self.cells[column][position]) for systems, column in sides}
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
