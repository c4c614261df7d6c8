"""A study's entries, joined from all its files and runs."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evaluation.importing.entry import DOCUMENTS, Entry
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import listed

MOST_SYSTEMS = 200


def check_spelling(systems: Iterable[str], where: str) -> None:
    spellings: dict[str, str] = {}
    for name in systems:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{where}: {other!r} and {name!r} differ only in case. Use one spelling, or rename one.")


def second_reply(system: str, entry: Entry, new: Entry) -> InputError:
    problem = f"{new.where}: {system} already has a different reply for this id (first seen in {entry.where})."
    if entry.where.partition(", ")[0] == new.where.partition(", ")[0]:
        return InputError(f"{problem} If each row is an item of its own, add --column '#row=id'.")
    return InputError(
        f"{problem} If one of the files is not needed, leave it out with --skip FILE. If each is a system of its own, "
        "give them different names, and any column of systems the role ignore."
    )


@dataclass
class Outputs:
    """Replies are joined by id, never by their order in a file."""

    per_task: int = 2  # outputs that a rater sees at a time
    entries: dict[str, Entry] = field(default_factory=dict)
    systems: dict[str, dict[str, Any]] = field(default_factory=dict)  # with what is known of each
    repeats: int = 0
    has_contexts: bool = False
    left_out: list[str] = field(default_factory=list)  # what the files had that was not read
    files_left_out: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # the columns that give no reply and no context
    # The user's turns, by an id that has an item for each.
    questions: dict[str, list[str]] = field(default_factory=dict)
    pairs: dict[str, dict[Hashable, int]] = field(default_factory=dict)  # the number of each, by the id of their rows
    replaced_references: int = 0
    has_questions_file: bool = False
    files: int = 0
    reference_files: int = 0

    def set_apart(self, pair: Entry, replies: Mapping[str, Hashable]) -> None:
        """A row that holds a pair is an item of its own, in the dialogue of all rows that have its id."""
        numbers = self.pairs.setdefault(pair.key, {})
        number = numbers.setdefault((pair.context, frozenset(replies.items())), len(numbers) + 1)
        if number > 1:
            if first := self.entries.get(pair.key):
                pair.context = pair.context or first.context
                for part in first.for_all:
                    setattr(pair, part, getattr(pair, part) or getattr(first, part))
            pair.key, pair.dialogue = f"{pair.key} ({number})", pair.thread

    def add(self, new: Entry, source: dict[str, Any]) -> None:
        self.has_contexts = self.has_contexts or new.context is not None
        for system in new.replies:
            if system not in self.systems:
                self.add_system(system, source, new.where)
        entry = self.entries.setdefault(new.key, new)
        if entry is not new:
            self.merge(entry, new, source)
        elif not new.replies:
            new.for_all = tuple(part for part in DOCUMENTS if getattr(new, part))

    def merge(self, entry: Entry, new: Entry, source: dict[str, Any]) -> None:
        if not entry.replies and not new.replies and "reference" in entry.differing_documents(new):
            if self.reference_files > 1:
                new.reference = f"{entry.reference}\n\n{new.reference}"
            else:
                self.replaced_references += 1
            entry.reference = ""
        other_context = entry.has_other_context(new)
        if other_context and entry.differs_only_in_prompt(new):
            if not entry.replies:
                entry.context, other_context = new.context, False
            elif self.per_task == 2 and entry.context and not entry.own_histories:
                entry.context, entry.own_prompts, other_context = entry.context.without_prompt(), True, False
        rated_apart = self.per_task == 1 and new.replies and not new.replies.keys() & entry.replies.keys()
        if rated_apart and (other_context or entry.differing_documents(new)):
            # Outputs that are rated one at a time need nothing in common.
            return self.add(entry.split_off(new), source)
        if other_context:
            if self.per_task == 1 or not entry.has_other_history(new):
                raise InputError(
                    f"{new.where}: the id {new.key!r} has another context, or answers another turn, in {entry.where}."
                )
            entry.replies, entry.own_histories = entry.as_conversations(), True
        if entry.own_histories and new.replies:
            if new.context is None:
                raise InputError(f"{new.where}: systems have their own histories for this id, so each needs a context.")
            new = replace(new, replies=new.as_conversations())
        if entry.dialogue and new.dialogue and entry.dialogue != new.dialogue:
            raise InputError(f"{new.where}: the id {new.key!r} belongs to another dialogue in {entry.where}.")
        entry.context = entry.context or new.context
        entry.dialogue = entry.dialogue or new.dialogue
        entry.title = entry.title or new.title
        entry.take_documents(new)
        entry.take_tags(new)
        for system, text in new.replies.items():
            self.repeats += system in entry.replies
            if entry.replies.setdefault(system, text) != text:
                raise second_reply(system, entry, new)
        return None

    def add_system(self, name: str, source: dict[str, Any], where: str) -> None:
        if name.casefold() == "equal" or len(name) > limits.NAME_CHARACTERS:
            raise InputError(
                f"{where}: a system cannot be named {name[:120]!r}. A name has at most {limits.NAME_CHARACTERS} "
                "characters, and `equal` stands for a tie."
            )
        check_spelling([*self.systems, name], where)
        if len(self.systems) == MOST_SYSTEMS:
            raise InputError(f"{where}: more than {MOST_SYSTEMS} systems. Check which column names them.")
        self.systems[name] = source

    def usable(self) -> list[Entry]:
        """The entries that give at least one task."""
        if len(self.systems) < self.per_task:
            found = f"only {listed(list(self.systems))}" if self.systems else "none"
            problem = (
                f"A study of pairs needs replies from two or more systems, and there is {found}. "
                "To rate outputs one at a time, choose a design that shows one. If a column names the systems, or "
                "has a further one's replies, give it the role system or reply, in the preview or with --column."
            )
            problem = problem if self.per_task == 2 else "A study needs replies, and there is none."
            raise InputError(" ".join([problem, *self.files_left_out[:5]]))
        entries = [entry for entry in self.entries.values() if len(entry.replies) >= self.per_task]
        if not entries:
            by_order = " To pair the files' rows by their order, add --column '#row=id'." if self.files > 1 else ""
            raise InputError(
                "No id has replies from two systems, so there is no pair. Check that ids match, or choose a design "
                f"that shows one output at a time.{by_order}"
            )
        for entry in entries:
            self.check_can_be_judged(entry)
        return entries

    def check_can_be_judged(self, entry: Entry) -> None:
        kinds = {type(reply) for reply in entry.replies.values()}
        if len(kinds) > 1:
            raise InputError(
                f"{entry.where}: the id {entry.key!r} has a reply and a whole conversation. Give one kind."
            )
        if entry.context is None and str in kinds and not self.stand_alone:
            raise InputError(
                f"{entry.where}: no context for the id {entry.key!r}. Raters need one to judge by. Give the file of "
                "questions too, or name the column in the preview or with --column NAME=context."
            )

    @property
    def stand_alone(self) -> bool:
        """Whether these are texts to rate one at a time, from files that have no sign of a context."""
        return self.per_task == 1 and not self.has_contexts
