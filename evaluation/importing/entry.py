"""One thing to be answered, with each system's reply."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from evaluation.importing.content import Content, Context, Conversation

DOCUMENTS = ("grounding", "reference")
Tags = Mapping[str, str | dict[str, str]]  # by name: one text, or each system's
NO_TAGS: Tags = {}  # one for all entries, which may be a million


@dataclass(slots=True)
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
    tags: Tags = field(default_factory=lambda: NO_TAGS)
    for_all: tuple[str, ...] = ()  # those of DOCUMENTS that came with the questions
    own_prompts: bool = False  # its systems differ in their system prompt, which `context` then lacks

    @property
    def thread(self) -> str:
        return self.dialogue or self.key

    @property
    def shared_context(self) -> Context | None:
        """None where each output has it already."""
        if not self.own_histories and Conversation not in map(type, self.replies.values()):
            return self.context
        context, talks = self.context, [one for one in self.replies.values() if isinstance(one, Conversation)]
        if context and (self.own_histories or (talks and all(talk.opens_with(context) for talk in talks))):
            return None
        return context

    def has_other_context(self, other: "Entry") -> bool:
        return bool(self.context and other.context and not self.context.same_words(other.context))

    def has_other_history(self, other: "Entry") -> bool:
        if not self.context or not other.context:
            return False
        return self.context.without_prompt().differs_in_own_turns(other.context.without_prompt())

    def differs_only_in_prompt(self, other: "Entry") -> bool:
        return bool(
            self.context and other.context and self.context.without_prompt().same_words(other.context.without_prompt())
        )

    def split_off(self, other: "Entry") -> "Entry":
        """`other` under an id of its own. If it answers the same question, it gets what only this one's file gave."""
        key, dialogue = f"{other.key} ({min(other.replies)})", other.dialogue or self.thread
        own = replace(other, key=key, dialogue=dialogue, split_from=other.key)
        if not self.has_other_context(other) or self.has_other_history(other):
            for part in ("context", "title", *DOCUMENTS):
                setattr(own, part, getattr(own, part) or getattr(self, part))
            own.tags = {name: tag for name, tag in self.tags.items() if isinstance(tag, str)} | dict(own.tags)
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
        self.disputed += tuple(part for part in self.differing_documents(other) if part not in self.disputed)
        for part in DOCUMENTS:
            one_lacks_it = bool(getattr(self, part)) != bool(getattr(other, part))
            if self.replies and other.context and one_lacks_it and part not in (*self.for_all, *self.lent):
                self.lent += (part,)
            if getattr(other, part) and not other.replies and part not in self.for_all:
                self.for_all += (part,)
            setattr(self, part, "" if part in self.disputed else getattr(self, part) or getattr(other, part))

    def take_tags(self, other: "Entry") -> None:
        """Call it before the replies are taken."""
        if not other.tags:
            return
        tags = dict(self.tags)
        for name, theirs in other.tags.items():
            mine = tags.setdefault(name, theirs)
            if mine != theirs and self.replies and not other.replies.keys() <= self.replies.keys():
                tags[name] = by_system(theirs, other.replies) | by_system(mine, self.replies)
        self.tags = tags

    def as_conversations(self) -> dict[str, Content]:
        assert self.context is not None
        context = self.context
        return {
            system: context.continued(reply) if isinstance(reply, str) else reply
            for system, reply in self.replies.items()
        }


def by_system(tag: str | dict[str, str], systems: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(systems, tag) if isinstance(tag, str) else tag
