"""Picks the reader for each path."""

import pickle
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from groundhog_web.core.errors import InputError
from groundhog_web.core.files import json_records, json_stream
from modelzoo.corpora import cmu_dog, jsonl
from modelzoo.corpora.bundle import open_bundle
from modelzoo.corpora.report import ImportReport
from modelzoo.corpora.splits import Splitter
from modelzoo.dialogue import Dialogue
from modelzoo.progress import Progress


def read_corpus(paths: Sequence[Path], progress: Progress | None = None) -> tuple[Iterator[Dialogue], ImportReport]:
    """All input is checked before this returns. The dialogues wait in a temporary file, not in memory."""
    progress = progress or Progress()
    report = ImportReport()
    splitter = Splitter(report)
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (`replay` closes it)
    try:
        progress.stage("Reading")
        for path in paths:
            for dialogue in filter(splitter.admit, read_path(path, report)):
                pickle.dump(dialogue, spool)
                report.kept += 1
                progress.advance()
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


def read_path(path: Path, report: ImportReport) -> Iterator[Dialogue]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.is_dir() or path.suffix == ".zip" or zipfile.is_zipfile(path):
        with open_bundle(path) as bundle:
            if not cmu_dog.chats(bundle):
                raise InputError(f"{path.name} is not CMU DoG: it has no Conversations/ folder of splits.")
            yield from cmu_dog.read(bundle, report)
    else:
        with path.open("rb") as stream:
            yield from jsonl.read(json_records(path.name, json_stream(stream)))
