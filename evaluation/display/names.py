"""The names to hide in a study, and how sure each is to mean a system."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from evaluation.importing.families import FAMILIES, families_of, split_names

# Like gpt-4, CANARY_7 or ChatGPT; or in a script without case, where nothing marks a name.
DISTINCTIVE = re.compile(r"[^\W\d_]{2}.*[\d_]|[a-z][A-Z]|^[\u0590-\U0001ffff]{2,}$")
ADDED_BY_TOOLS = re.compile(
    r":.*|^(?:answers?|hyp|pred|out)[_.-]|[_.-](?:predictions|outputs|responses|answers|results)$"
)
LETTERS = re.compile(r"[^\W\d_]+")
# People call their systems by these, and replies use them as the words that they are.
PLAIN_WORDS = {
    *("agent", "answer", "assistant", "base", "baseline", "best", "bot", "chat", "chatbot", "control", "default"),
    *("final", "gold", "human", "large", "model", "new", "old", "original", "ours", "output", "prompt", "random"),
    *("reference", "reply", "response", "run", "small", "system", "test", "true", "user", "人类", "基线", "模型"),
}


class Hidden(IntEnum):
    """Where a name is hidden, from the narrowest rule to the widest."""

    IN_INTRODUCTIONS = 1  # "I am Tern"
    AS_A_NAME = 2  # "Llama", but neither "a llama" nor "Llama Park"
    ANYWHERE = 3


def names_to_hide(systems: Iterable[str]) -> dict[str, Hidden]:
    # A system that the admin calls `model-a` may still introduce itself as Claude.
    names = {
        name: Hidden.IN_INTRODUCTIONS
        for family in FAMILIES
        for name in (*split_names(family.names), *split_names(family.everyday_names))
    }
    for system in systems:
        for name, rule in names_of(system):
            names[name] = max(rule, names.get(name, rule))
    return names


def names_of(system: str) -> Iterator[tuple[str, Hidden]]:
    everyday = set()
    for family in families_of(system):
        yield from ((name, Hidden.ANYWHERE) for name in split_names(family.names))
        yield from ((name, Hidden.AS_A_NAME) for name in split_names(family.everyday_names))
        everyday.update(split_names(family.everyday_names.casefold()))
    # A hub's names are MAKER/MODEL. Tools write that as MAKER__MODEL, or add a date or what the file holds.
    bare = ADDED_BY_TOOLS.sub("", system) or system
    for part in {system, *system.split("/")[-2:], *re.split("/|__", bare)[-2:]}:
        words = LETTERS.findall(part)
        if part.casefold() in everyday or is_plain(part):
            continue
        if DISTINCTIVE.search(part):
            yield part, Hidden.ANYWHERE
        elif len(part) > 2:
            yield part, Hidden.AS_A_NAME if part[0].isupper() else Hidden.IN_INTRODUCTIONS
        if len(words[0]) > 2 and not is_plain(words[0]) and words[0].casefold() not in everyday:
            yield words[0], Hidden.ANYWHERE if DISTINCTIVE.search(words[0]) else Hidden.IN_INTRODUCTIONS


def is_plain(name: str) -> bool:
    """Like `human`, `B` or `model_2`."""
    return all(len(word) == 1 or word.casefold() in PLAIN_WORDS for word in LETTERS.findall(name))
