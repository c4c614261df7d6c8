"""Things to be answered, and each system's reply, from whatever source."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import counted, listed
from groundhog_common.turns import Turn

MOST_SYSTEMS = 200


def check_spelling(systems: Iterable[str], where: str) -> None:
    spellings: dict[str, str] = {}
    for name in systems:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{where}: {other!r} and {name!r} differ only in case. Use one spelling, or rename one.")


@dataclass(frozen=True)
class Context:
    turns: tuple[Turn, ...]
    answers: int  # position of the turn being answered
    speaker: str = ""  # who gives the reply, where that is known

    def same_words(self, other: "Context") -> bool:
        return self == other or (self.answers == other.answers and self.words() == other.words())

    def words(self) -> list[list[str]]:
        return [turn.text.split() for turn in self.turns]


@dataclass
class Entry:
    key: str
    where: str
    context: Context | None = None
    dialogue: str = ""  # the unit of the statistics; by default the entry itself
    title: str = ""
    grounding: str = ""
    replies: dict[str, str] = field(default_factory=dict)

    @property
    def thread(self) -> str:
        return self.dialogue or self.key


@dataclass
class Outputs:
    """Replies are joined by id, never by their order in a file."""

    entries: dict[str, Entry] = field(default_factory=dict)
    systems: dict[str, dict[str, Any]] = field(default_factory=dict)  # with what is known of each
    repeats: int = 0
    left_out: list[str] = field(default_factory=list)  # what the files had that was not read
    context_advice: str = ""  # how to name the context, where a file seems to have one under an unknown name

    def add(self, new: Entry, source: dict[str, Any]) -> None:
        entry = self.entries.setdefault(new.key, Entry(new.key, new.where))
        if entry.context and new.context and not entry.context.same_words(new.context):
            raise InputError(
                f"{new.where}: the id {new.key!r} has another context, or answers another turn, in {entry.where}."
            )
        if entry.dialogue and new.dialogue and entry.dialogue != new.dialogue:
            raise InputError(f"{new.where}: the id {new.key!r} belongs to another dialogue in {entry.where}.")
        entry.context = entry.context or new.context
        entry.dialogue = entry.dialogue or new.dialogue
        entry.title = entry.title or new.title
        entry.grounding = entry.grounding or new.grounding
        for system, text in new.replies.items():
            self.add_system(system, source, new.where)
            self.repeats += system in entry.replies
            if entry.replies.setdefault(system, text) != text:
                raise InputError(
                    f"{new.where}: {system} already has a different reply for this id (first seen in {entry.where}). "
                    "Give each item an id of its own, and each system a name of its own."
                )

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
        """The entries that give at least one pair."""
        if len(self.systems) < 2:
            found = f"only {listed(list(self.systems))}" if self.systems else "none"
            raise InputError(f"A study needs replies from two or more systems, and there is {found}.")
        entries = [entry for entry in self.entries.values() if len(entry.replies) > 1]
        if not entries:
            raise InputError("No id has replies from two systems, so there is no pair to rate. Check that ids match.")
        for entry in entries:
            if entry.context is None:
                problem = f"{entry.where}: no context for the id {entry.key!r}. Raters need one to judge by."
                raise InputError(f"{problem} {self.context_advice}".strip())
        return entries

    def report(self) -> list[str]:
        lines = list(self.left_out)
        for system in self.systems:
            if missing := [key for key, entry in self.entries.items() if system not in entry.replies]:
                lines.append(f"{system} has no reply for {counted(len(missing), 'id')}: {listed(missing)}.")
        if alone := [key for key, entry in self.entries.items() if len(entry.replies) < 2]:
            lines.append(f"Left out, with fewer than two replies: {counted(len(alone), 'id')} ({listed(alone)}).")
        if empty := sum(not text.strip() for entry in self.entries.values() for text in entry.replies.values()):
            lines.append(f"{counted(empty, 'empty reply', 'empty replies')}, shown as empty and rated.")
        if self.repeats:
            lines.append(f"{counted(self.repeats, 'reply', 'replies')} given twice, kept once.")
        return lines
