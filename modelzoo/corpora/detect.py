"""Picks the reader for each path."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from groundhog_common.errors import InputError
from groundhog_common.packing import UNPACK
from modelzoo.corpora import authors, cmu_dog, convokit, jsonl, reddit
from modelzoo.corpora.bundle import Bundle, open_bundle
from modelzoo.corpora.posts import Post, PostStore
from modelzoo.corpora.report import ImportReport
from modelzoo.corpora.splits import Splitter
from modelzoo.corpora.threads import Filters, dialogues_from
from modelzoo.dialogue import Dialogue
from modelzoo.progress import Progress

DATA_FILES = (".json", ".jsonl", ".ndjson", ".pkl", ".pickle", *UNPACK)
PICKLE = b"\x80"


def read_corpus(
    paths: Sequence[Path], progress: Progress | None = None, filters: Filters | None = None
) -> tuple[Iterator[Dialogue], ImportReport]:
    """All input is checked before this returns. The dialogues wait in a temporary file, not in memory."""
    report = ImportReport()
    splitter = Splitter(report)
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (`replay` closes it)
    try:
        for dialogue in filter(splitter.admit, read_paths(paths, filters or Filters(), report, progress or Progress())):
            pickle.dump(dialogue, spool)
            report.kept += 1
        if not report.kept:
            raise InputError(" ".join([f"No dialogues in {', '.join(p.name for p in paths)}.", *report.lines()]))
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


def read_paths(paths: Sequence[Path], filters: Filters, report: ImportReport, progress: Progress) -> Iterator[Dialogue]:
    """Posts wait until every file is read, since a thread may be spread over several."""
    with closing(PostStore()) as posts:
        progress.stage("Reading")
        for path in paths:
            with open_bundle(path) as bundle:
                for entry in read_bundle(path.name, bundle, report):
                    progress.advance()
                    if isinstance(entry, Post):
                        if filters.allows(entry):
                            posts.add(entry)
                        else:
                            report.skipped["posts of other subreddits"] += 1
                    elif filters.subreddits:
                        raise InputError(f"{path.name} does not say which subreddit a dialogue is from.")
                    elif filters.matches([entry.title, *(turn.text for turn in entry.turns)]):
                        yield entry
                    else:
                        report.skipped["dialogues without a key phrase"] += 1
        for number, thread in enumerate(posts.threads()):
            if number == 0:
                progress.stage("Rebuilding threads")
            yield from dialogues_from(thread, filters, report)
            progress.advance()


def read_bundle(name: str, bundle: Bundle, report: ImportReport) -> Iterator[Dialogue | Post]:
    if cmu_dog.chats(bundle):
        yield from cmu_dog.read(bundle, report)
    elif not bundle.single and (members := convokit.utterance_files(bundle)):
        for member in members:
            yield from convokit.read(bundle, member)
    elif members := [member for member in bundle.members if bundle.single or member.suffix.lower() in DATA_FILES]:
        for member in members:
            yield from read_file(bundle, member, report)
    else:
        raise InputError(f"{name} is not CMU DoG or a ConvoKit corpus, and has no {', '.join(DATA_FILES)} file.")


def read_file(bundle: Bundle, member: PurePosixPath, report: ImportReport) -> Iterator[Dialogue | Post]:
    with bundle.unpacked(member) as stream:
        if stream.peek(1).startswith(PICKLE):
            yield from (authors.dialogue_from(r, where) for where, r in authors.pickled_records(member.name, stream))
            return
    for where, record in bundle.records(member):
        if record.get("kind") == "Listing":
            yield from reddit.listing_posts(record, where, report)
        elif authors.is_record(record):
            yield authors.dialogue_from(record, where)
        elif reddit.is_post(record):
            yield reddit.post_from(record, where)
        elif convokit.is_utterance(record):
            yield convokit.post_from(record, where, {})
        else:
            yield jsonl.dialogue_from(record, where)
