"""Reads paths of any formats into one corpus."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO

from groundhog_common.errors import InputError
from groundhog_common.text import listed
from modelzoo.corpora import convokit
from modelzoo.corpora.bundle import open_bundle
from modelzoo.corpora.folders import read_bundle
from modelzoo.corpora.formats import FORMATS_READ, Source
from modelzoo.corpora.ids import Ids
from modelzoo.corpora.posts import Post, PostStore
from modelzoo.corpora.report import ImportReport
from modelzoo.corpora.splits import Splitter
from modelzoo.corpora.threads import Filters, dialogues_from
from modelzoo.dialogue import Dialogue
from modelzoo.progress import Progress


def read_corpus(
    paths: Sequence[Path], progress: Progress | None = None, filters: Filters | None = None
) -> tuple[Iterator[Dialogue], ImportReport]:
    """All input is checked before this returns. The dialogues wait in a temporary file, not in memory."""
    report = ImportReport()
    ids, splitter = Ids(report), Splitter(report)
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (`replay` closes it)
    try:
        for source, found in read_paths(paths, filters or Filters(), report, progress or Progress()):
            if splitter.admit(dialogue := ids.distinct(found, source)):
                pickle.dump(dialogue, spool)
                report.formats[source.format.value] += 1
        if not report.kept:
            raise InputError(" ".join([f"No dialogues in {names_of(paths)}.", *(report.lines() or [FORMATS_READ])]))
    except BaseException:
        spool.close()
        raise
    return replay(spool, report.kept, splitter.split_of_each_thread()), report


def replay(spool: IO[bytes], count: int, splits: dict[str, str]) -> Iterator[Dialogue]:
    with spool:
        spool.seek(0)
        for _ in range(count):
            dialogue = pickle.load(spool)
            yield replace(dialogue, split=splits[dialogue.thread])


def read_paths(
    paths: Sequence[Path], filters: Filters, report: ImportReport, progress: Progress
) -> Iterator[tuple[Source, Dialogue]]:
    """Posts wait until every file is read, since a thread may be spread over several."""
    any_posts = False
    with closing(PostStore()) as posts:
        progress.stage("Reading")
        for source, entry in entries_of(paths, report):
            progress.advance()
            if isinstance(entry, Post):
                any_posts = True
                if filters.allows(entry):
                    posts.add(entry, source)
                else:
                    report.skipped["posts of other subreddits"] += 1
            elif filters.matches([entry.title, *(turn.text for turn in entry.turns)]):
                report.changed["dialogues from no subreddit, which are kept"] += bool(filters.subreddits)
                yield source, entry
            else:
                report.skipped["dialogues without a key phrase"] += 1
        if filters.subreddits and not any_posts:
            raise InputError(f"{names_of(paths)} does not say which subreddit a dialogue is from.")
        for number, (source, thread) in enumerate(posts.threads()):
            if number == 0:
                progress.stage("Rebuilding threads")
            yield from ((source, dialogue) for dialogue in dialogues_from(thread, filters, report))
            progress.advance()


def entries_of(paths: Sequence[Path], report: ImportReport) -> Iterator[tuple[Source, Dialogue | Post]]:
    for path, beside in convokit.with_companions(paths).items():
        with open_bundle(path, beside) as bundle:
            yield from read_bundle(str(path.absolute()), bundle, report)


def names_of(paths: Sequence[Path]) -> str:
    return listed([path.name for path in paths])
