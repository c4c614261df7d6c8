"""Puts a corpus into the database."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import Annotated

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from groundhog_common.errors import InputError
from groundhog_common.text import storable
from groundhog_common.web.folders import FolderFile
from groundhog_common.web.pacing import Turns, Writing, portions, weight_of_cells
from modelzoo.annotation.layers import tally
from modelzoo.corpora.detect import read_corpus
from modelzoo.corpora.public import PUBLIC, local_path
from modelzoo.corpora.report import ImportReport
from modelzoo.corpora.threads import Filters
from modelzoo.dialogue import SPLITS, Dialogue, examples
from modelzoo.jobs import queue
from modelzoo.jobs.params import ImportParams
from modelzoo.models import Corpus, Job, StoredDialogue
from modelzoo.progress import Progress
from modelzoo.stored import turn_fields
from modelzoo.workflows import artifacts
from modelzoo.workflows.options import (
    Choice,
    Files,
    Folder,
    JobOptions,
    Lines,
    Text,
    unlabelled,
)


@dataclass(frozen=True, kw_only=True)
class Options(JobOptions):
    name: Annotated[str, Text()]
    files: Annotated[
        Sequence[UploadedFile],
        Files(help="Files or zips, of one format or several."),
    ] = ()
    folder: Annotated[Sequence[FolderFile], Folder(label="Folder", help="Such as a ConvoKit corpus.")] = ()
    public: Annotated[str, Choice(choices=unlabelled(list(PUBLIC)), label="Public corpus", in_command=False)] = ""
    subreddits: Annotated[
        Sequence[str],
        Lines(help="Optional; one on each line.", flag="--subreddit", usage="keeps only these; may be repeated"),
    ] = ()
    phrases: Annotated[
        Sequence[str],
        Lines(
            label="Key phrases",
            help="Optional; one on each line. A thread is kept if it has any of them.",
            flag="--phrase",
            usage="keeps threads with any of these; may be repeated",
        ),
    ] = ()

    @property
    def filters(self) -> Filters:
        return Filters(self.subreddits, self.phrases)


def read(paths: Sequence[Path], progress: Progress, filters: Filters | None) -> tuple[Iterator[Dialogue], ImportReport]:
    return read_corpus([local_path(path, settings.HOME / "downloads", progress) for path in paths], progress, filters)


def import_corpus(name: str, paths: Sequence[Path], progress: Progress, filters: Filters | None = None) -> Corpus:
    """In this process and with no job, for a command: its paths may be on no worker's disk."""
    artifacts.check_free(Corpus, name)
    dialogues, report = read(paths, progress, filters)
    corpus = artifacts.reserve(Corpus, name)
    try:
        store(corpus, dialogues, report, progress, transaction.atomic)
        corpus.save()
    except BaseException:
        artifacts.clear_dialogues(corpus)
        corpus.delete()
        raise
    return corpus


def start(options: Options) -> Job:
    if options.public not in ("", *PUBLIC) or not (options.files or options.folder or options.public):
        raise InputError(f"Give files, a folder, or one of the public corpora {', '.join(PUBLIC)}.")
    artifacts.check_free(Corpus, options.name)
    # The files are copied before the database is locked, and then moved.
    (jobs := settings.HOME / "jobs").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jobs) as draft:
        (files := Path(draft) / "files").mkdir()
        for number, upload in enumerate(options.files):
            save(upload, files / f"{number:04}" / PurePath(storable(upload.name or "upload")).name[-60:])
        for path, upload in options.folder:
            save(upload, files / "folder" / path)
        with transaction.atomic():
            corpus = artifacts.reserve(Corpus, options.name)
            params = ImportParams(options.public, options.filters)
            job = queue.enqueue("import_corpus", f"Import {corpus.name}", corpus=corpus, params=asdict(params))
            artifacts.move_into_place(files, job.folder / "files")
    return job


def save(upload: UploadedFile, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(upload, file)
    except OSError as error:
        raise InputError(f"Cannot keep {upload.name} on the server: {error.strerror}.") from error


def store(
    corpus: Corpus,
    dialogues: Iterable[Dialogue],
    report: ImportReport,
    progress: Progress,
    writing: Writing,
) -> None:
    """Writes the dialogues and fills in `corpus`, which the caller saves."""
    progress.stage("Storing", report.kept)
    counts: Counter[str | None] = Counter()
    threads: dict[str, str | None] = {}
    summary: Counter[str] = Counter()

    def saved() -> Iterator[Dialogue]:
        turns = Turns()
        for batch in portions(dialogues, weight):
            rows = [row_for(corpus, dialogue) for dialogue in batch]
            with turns.take(writing):
                StoredDialogue.objects.bulk_create(rows)
            counts.update(dialogue.split for dialogue in batch)
            threads.update((dialogue.thread, dialogue.split) for dialogue in batch)
            for dialogue in batch:
                summary.update(tally(dialogue))
            progress.advance(len(batch))
            yield from batch

    targets = Counter(example.dialogue.split for example in examples(saved()))
    thread_counts = Counter(threads.values())
    corpus.counts = {s: {"dialogues": counts[s], "threads": thread_counts[s], "targets": targets[s]} for s in SPLITS}
    corpus.report = [f"Kept {report.kept:,} dialogues", *report.lines()]
    corpus.summary, corpus.ready = summary, True


def weight(dialogue: Dialogue) -> int:
    return 2 * weight_of_cells([dialogue.grounding, *(turn.text for turn in dialogue.turns)])


def row_for(corpus: Corpus, dialogue: Dialogue) -> StoredDialogue:
    return StoredDialogue(
        corpus=corpus,
        key=dialogue.id,
        thread=dialogue.thread,
        split=dialogue.split or "train",
        title=dialogue.title,
        grounding=dialogue.grounding,
        grounding_by=dialogue.grounding_by or "",
        turns=[turn_fields(turn) for turn in dialogue.turns],
        turn_count=len(dialogue.turns),
        # SQLite folds the case of ASCII only.
        search_text="\n".join([dialogue.id, dialogue.title, *(turn.text for turn in dialogue.turns)]).casefold(),
    )
