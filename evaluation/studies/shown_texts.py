"""A study's texts as its raters will see them."""

from collections.abc import Mapping, Sequence
from typing import Any

from evaluation.display.texts import Display, Scene, identical_note
from evaluation.importing.items import Entry
from evaluation.studies import runs
from evaluation.studies.sampling import Match
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.text import storable

MOST_WORDS = 200


def checked_words(words: Sequence[str]) -> list[str]:
    words = list(dict.fromkeys(" ".join(storable(word).split()) for word in words if word.strip()))
    if len(words) > MOST_WORDS or any(len(word) > limits.NAME_CHARACTERS for word in words):
        raise InputError(f"Hide up to {MOST_WORDS} words, each of up to {limits.NAME_CHARACTERS} characters.")
    return words


def display_for(sources: Mapping[str, Mapping[str, Any]], words: Sequence[str]) -> Display:
    """`sources` has what is known of each system. A run goes by the name of its model too."""
    models = [source["model"] for source in sources.values() if "model" in source]
    return Display([*sources, *models], words, runs.flattening(sources.values()))


def scene_of(entry: Entry) -> Scene:
    assert entry.context is not None
    return Scene(entry.title, entry.grounding, entry.context.turns, entry.context.answers, entry.context.speaker)


class ShownTexts:
    """For the preview and the study alike."""

    def __init__(self, matches: Sequence[Match], sources: Mapping[str, Any], words: Sequence[str]) -> None:
        self.display = display_for(sources, words)
        self.scenes: dict[str, Scene] = {}  # by item
        self.replies: dict[tuple[str, str], str] = {}  # by item and system
        for entry, *systems in matches:
            scene = scene_of(entry)
            if entry.key not in self.scenes:
                self.scenes[entry.key] = self.display.scene(scene, entry.key)
            for system in systems:
                if (entry.key, system) not in self.replies:
                    where = f"{system} on {entry.key}"
                    self.replies[entry.key, system] = self.display.reply(entry.replies[system], scene, where)
        self.identical = sum(self.replies[entry.key, a] == self.replies[entry.key, b] for entry, a, b in matches)

    def notes(self) -> list[str]:
        return [*identical_note(self.identical), *self.display.notes()]
