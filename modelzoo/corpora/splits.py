"""One copy of each dialogue, and one split for each thread."""

import re
from pathlib import PurePosixPath

from groundhog_common.sampling import draw
from modelzoo.corpora.jsonl import SPELLINGS
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import FIRST_TARGET, SPLITS, Dialogue

SPLIT_SEED = 0
HELD_OUT_SHARE = 0.1
RUN_TURNS, RUN_CHARACTERS = 3, 120


def split_named_by(file: PurePosixPath) -> str | None:
    """By a word of the file's name, as in `valid_rare.json`, or else by the whole name of its folder."""
    for words in (re.findall(r"[a-z]+", file.name.casefold()), [file.parent.name.casefold()]):
        if named := {SPELLINGS.get(word, word) for word in words}.intersection(SPLITS):
            return named.pop() if len(named) == 1 else None
    return None


def long_runs(texts: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Of turns. Dialogues that were cut from one log share some; greetings are too short to."""
    runs = (texts[start : start + RUN_TURNS] for start in range(len(texts) - RUN_TURNS + 1))
    return [run for run in runs if sum(map(len, run)) >= RUN_CHARACTERS]


class Splitter:
    """Sees each dialogue once, and keeps only hashes of the texts."""

    def __init__(self, report: ImportReport) -> None:
        self.report = report
        from scipy.cluster.hierarchy import DisjointSet  # slow to import, and every command loads this module

        self.ids: set[str] = set()
        self.given: dict[str, frozenset[str]] = {}
        # Threads that hold the same conversation under two ids must share a split.
        self.linked = DisjointSet()
        self.thread_with_texts: dict[int, str] = {}

    def admit(self, dialogue: Dialogue) -> bool:
        """False for a dialogue to leave out. Only copies may share an id."""
        if not dialogue.turns:
            self.report.skipped["dialogues with no turns"] += 1
            return False
        thread = dialogue.thread
        self.given.setdefault(thread, frozenset())
        if dialogue.split:
            self.given[thread] |= {dialogue.split}
        if dialogue.id in self.ids:
            self.report.skipped["second copies of a dialogue"] += 1
            return False
        self.ids.add(dialogue.id)
        self.linked.add(thread)
        if len(dialogue.turns) > FIRST_TARGET:
            texts = tuple(turn.text for turn in dialogue.turns)
            for shared in (texts, *([] if dialogue.split else long_runs(texts))):
                self.linked.merge(thread, self.thread_with_texts.setdefault(hash(shared), thread))
        return True

    def split_of_each_thread(self) -> dict[str, str]:
        splits: dict[str, str] = {}
        open_groups = []
        for threads in self.linked.subsets():
            if given := frozenset().union(*(self.given[thread] for thread in threads)):
                splits |= dict.fromkeys(threads, max(given, key=SPLITS.index))
                if len(given) > 1:
                    self.report.changed["threads given in two splits (test wins, then valid)"] += 1
            else:
                open_groups.append(threads)
        held_out = max(round(len(open_groups) * HELD_OUT_SHARE), 1 if len(open_groups) >= len(SPLITS) else 0)
        for place, threads in enumerate(sorted(open_groups, key=lambda group: draw(SPLIT_SEED, "split", min(group)))):
            if place < held_out:
                split = "test"
            elif place < 2 * held_out:
                split = "valid"
            else:
                split = "train"
            splits |= dict.fromkeys(threads, split)
        self.report.changed["threads with no given split, divided 80/10/10"] += len(open_groups)
        return splits
