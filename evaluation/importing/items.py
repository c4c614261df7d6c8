"""Things to be answered, and each system's reply, from whatever source."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from evaluation.importing.content import Content, Context
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import listed

MOST_SYSTEMS = 200
DOCUMENTS = ("grounding", "reference")


def check_spelling(systems: Iterable[str], where: str) -> None:
    spellings: dict[str, str] = {}
    for name in systems:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{where}: {other!r} and {name!r} differ only in case. Use one spelling, or rename one.")


@dataclass
class Entry:
    key: str
    where: str
    context: Context | None = None
    dialogue: str = ""  # the unit of the statistics; by default the entry itself
    title: str = ""
    grounding: str = ""
    replies: dict[str, Content] = field(default_factory=dict)
    reference: str = ""
    own_histories: bool = False  # `context` is then only the first system's, and each reply has its own before it
    disputed: tuple[str, ...] = ()  # those of DOCUMENTS in which its systems differ, and that are left empty
    lent: tuple[str, ...] = ()  # those that only some of its systems' rows have
    split_from: str = ""  # the id in the file, where that was another entry's too

    @property
    def thread(self) -> str:
        return self.dialogue or self.key

    def has_other_context(self, other: "Entry") -> bool:
        return bool(self.context and other.context and not self.context.same_words(other.context))

    def has_other_history(self, other: "Entry") -> bool:
        return bool(self.context and other.context and self.context.differs_in_own_turns(other.context))

    def split_off(self, other: "Entry") -> "Entry":
        """`other` under an id of its own. If it answers the same question, it gets what only this one's file gave."""
        key, dialogue = f"{other.key} ({min(other.replies)})", other.dialogue or self.thread
        own = replace(other, key=key, dialogue=dialogue, split_from=other.key)
        if not self.has_other_context(other) or self.has_other_history(other):
            for part in ("context", "title", *DOCUMENTS):
                setattr(own, part, getattr(own, part) or getattr(self, part))
        return own

    def differing_documents(self, other: "Entry") -> list[str]:
        both = {part: (getattr(self, part), getattr(other, part)) for part in DOCUMENTS}
        return [
            part
            for part, (mine, theirs) in both.items()
            if mine != theirs and mine.strip() and theirs.strip() and mine.split() != theirs.split()
        ]

    def take_documents(self, other: "Entry") -> None:
        """What one system retrieved must not be shown as another's."""
        self.disputed += tuple(self.differing_documents(other))
        for part in DOCUMENTS:
            if self.replies and other.context and bool(getattr(self, part)) != bool(getattr(other, part)):
                self.lent += (part,)
            setattr(self, part, "" if part in self.disputed else getattr(self, part) or getattr(other, part))

    def as_conversations(self) -> dict[str, Content]:
        assert self.context is not None
        context = self.context
        return {
            system: context.continued(reply) if isinstance(reply, str) else reply
            for system, reply in self.replies.items()
        }


@dataclass
class Outputs:
    """Replies are joined by id, never by their order in a file."""

    per_task: int = 2  # outputs that a rater sees at a time
    entries: dict[str, Entry] = field(default_factory=dict)
    systems: dict[str, dict[str, Any]] = field(default_factory=dict)  # with what is known of each
    repeats: int = 0
    has_contexts: bool = False
    left_out: list[str] = field(default_factory=list)  # what the files had that was not read
    context_advice: str = ""  # how to name the context, where a file seems to have one under an unknown name

    def add(self, new: Entry, source: dict[str, Any]) -> None:
        entry = self.entries.setdefault(new.key, Entry(new.key, new.where, split_from=new.split_from))
        other_context = entry.has_other_context(new)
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
        self.has_contexts = self.has_contexts or new.context is not None
        entry.dialogue = entry.dialogue or new.dialogue
        entry.title = entry.title or new.title
        entry.take_documents(new)
        for system, text in new.replies.items():
            self.add_system(system, source, new.where)
            self.repeats += system in entry.replies
            if entry.replies.setdefault(system, text) != text:
                raise InputError(
                    f"{new.where}: {system} already has a different reply for this id (first seen in {entry.where}). "
                    "Give each item an id of its own, and each system a name of its own."
                )
        return None

    def add_system(self, name: str, source: dict[str, Any], where: str) -> None:
        if name in self.systems:
            return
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
            if self.per_task == 1:
                raise InputError("A study needs replies, and there is none.")
            raise InputError(
                f"A study of pairs needs replies from two or more systems, and there is {found}. "
                "To rate outputs one at a time, choose a design that shows one."
            )
        entries = [entry for entry in self.entries.values() if len(entry.replies) >= self.per_task]
        if not entries:
            raise InputError("No id has replies from two systems, so there is no pair to rate. Check that ids match.")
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
            problem = f"{entry.where}: no context for the id {entry.key!r}. Raters need one to judge by."
            raise InputError(f"{problem} {self.context_advice}".strip())

    @property
    def stand_alone(self) -> bool:
        """Whether these are texts to rate one at a time, from files that have no sign of a context."""
        return self.per_task == 1 and not self.context_advice and not self.has_contexts
