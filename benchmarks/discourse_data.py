"""Discourse corpora as they are scored in the literature: whole, with nothing dropped."""

import json
from collections import defaultdict
from pathlib import Path

from modelzoo.corpora import convokit
from modelzoo.corpora.bundle import open_bundle
from modelzoo.corpora.threads import in_time_order, turns_of
from modelzoo.dialogue import Dialogue, LabelledTurn

Links = dict[tuple[int, int], str]
ROOT = "root"


def whole_threads(folder: Path) -> list[Dialogue]:
    threads = defaultdict(list)
    with open_bundle(folder) as bundle:
        for post in convokit.read(bundle, convokit.utterance_files(bundle)[0]):
            threads[post.thread].append(post)
    return [Dialogue(key, key, turns_of(in_time_order(posts)), posts[0].title) for key, posts in threads.items()]


def stac(file: Path) -> list[tuple[Dialogue, Links]]:
    """Each chat behind an empty first turn, which units with no parent link to; and all of its gold links."""
    chats = []
    for number, chat in enumerate(json.loads(file.read_text())):
        links = {(link["x"] + 1, link["y"] + 1): link["type"] for link in chat["relations"]}
        children = {child for _, child in links}
        links |= {(0, unit): ROOT for unit in range(1, len(chat["edus"]) + 1) if unit not in children}
        turns = [LabelledTurn("0", "", "")]
        for unit, edu in enumerate(chat["edus"], 1):
            parent = max((x for x, y in links if y == unit and x < unit), default=None)
            turns.append(LabelledTurn(str(unit), edu["speaker"], edu["text"], parent, links.get((parent or 0, unit))))
        chats.append((Dialogue(str(number), str(number), tuple(turns)), links))
    return chats
