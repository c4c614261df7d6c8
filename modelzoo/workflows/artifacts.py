"""Reserving the name of something that a job makes, and deleting it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from groundhog_common.errors import InputError
from groundhog_common.text import check_name
from groundhog_common.web import sql
from groundhog_common.web.pacing import PORTION, Turns, Walk, Writing, weight_of_columns
from modelzoo.jobs import queue
from modelzoo.jobs.params import AnnotateParams, PlaygroundParams
from modelzoo.models import ACTIVE, Corpus, Experiment, Job, Parser, Reply, Run, TrainedModel

A = TypeVar("A", Corpus, TrainedModel, Run, Parser, Experiment)
AnyArtifact = Corpus | TrainedModel | Run | Parser | Experiment
KINDS = {Corpus: "corpus", TrainedModel: "model", Run: "run", Parser: "parser", Experiment: "experiment"}
DISCARDED = "discarded "  # no real name has a space


def check_free(table: type[A], name: str) -> None:
    check_name(name, KINDS[table])
    row = table.objects.filter(name=name).first()
    if row and (row.ready or row.jobs.filter(status__in=ACTIVE).exists()):
        raise InputError(f"There is already a {KINDS[table]} named {name!r}. Choose another name, or delete it.")


def reserve(table: type[A], name: str, **fields: Any) -> A:
    """Goes on with what a stopped job left under this name if it has the same `spec`, and otherwise replaces it."""
    check_free(table, name)
    others = {key: value for key, value in fields.items() if key != "spec"}
    begun: Any = table.objects.filter(name=name, **others).first() if "spec" in fields else None
    # Compared as read, since an earlier version stored no value for a newer field.
    if begun and begun.asked == type(begun)(**fields).asked:
        return begun
    for unfinished in table.objects.filter(name=name, ready=False):
        delete(unfinished)
    try:
        with transaction.atomic():
            return table.objects.create(name=name, **fields)
    except IntegrityError as error:
        raise InputError(f"A {KINDS[table]} named {name!r} was started a moment ago.") from error


@transaction.atomic
def delete(row: AnyArtifact) -> None:
    """Studies keep their own copies, so they stay whole."""
    if isinstance(row, Experiment):
        queue.cancel_all(row.jobs.all())
    if job := next(jobs_that_use(row), None):
        raise InputError(f"“{job.title}” still uses {row.name}. Cancel that job first.")
    if isinstance(row, Corpus):
        detach_experiments(row)
    folders = [job.folder for job in row.jobs.all()]
    if isinstance(row, TrainedModel | Parser):
        folders.append(row.folder)
    if isinstance(row, Corpus | Run) and is_large(row):
        discard(row)
    else:
        row.delete()
    for folder in folders:
        transaction.on_commit(partial(shutil.rmtree, folder, ignore_errors=True))


def is_large(row: Corpus | Run) -> bool:
    rows = [row.replies.all()] if isinstance(row, Run) else [row.dialogues.all(), Reply.objects.filter(run__corpus=row)]
    return any(some[PORTION:].exists() for some in rows)


def discard(row: Corpus | Run) -> None:
    """It is gone for everyone, and `clear_discarded` deletes its rows without holding up the raters."""
    if isinstance(row, Corpus):
        for run in row.runs.all():
            discard(run)
        row.trained_models.update(corpus=None)
        row.experiments.update(corpus=None)
    row.jobs.clear()
    row.name, row.ready = f"{DISCARDED}{secrets.token_hex(8)}", False
    row.save(update_fields=["name", "ready"])


def clear_discarded() -> None:
    """The server calls it now and then."""
    corpora = list(Corpus.objects.filter(name__startswith=DISCARDED))  # first, so that all of their runs are seen below
    for run in Run.objects.filter(name__startswith=DISCARDED):
        clear(run.replies.all(), weight_of_columns("text"))
        run.delete()
    for corpus in corpora:
        clear_dialogues(corpus)
        corpus.delete()


def clear_dialogues(corpus: Corpus, writing: Writing = transaction.atomic) -> None:
    """Of one that has no replies."""
    clear(corpus.dialogues.all(), 2 * weight_of_columns("search_text", "grounding"), writing)


def clear(rows: QuerySet[Any], weight: Any, writing: Writing = transaction.atomic) -> None:
    turns, walk = Turns(), Walk()
    while ids := walk.any(rows, weight):
        with turns.take(writing):
            sql.delete(rows.model, "id", ids)


def jobs_that_use(row: AnyArtifact) -> Iterator[Job]:
    yield from row.jobs.filter(status__in=ACTIVE)
    for job in Job.objects.filter(status__in=ACTIVE).select_related("experiment"):
        if is_named_by(row, job):
            yield job


def is_named_by(row: AnyArtifact, job: Job) -> bool:
    """What a job only reads is named in its parameters or in its experiment's spec."""
    if job.kind == "annotate" and isinstance(row, Parser):
        params = AnnotateParams.from_dict(job.params)
        return params.layer == "discourse" and params.annotator.source == row.name
    if job.kind == "playground" and isinstance(row, TrainedModel):
        return row.name in PlaygroundParams(**job.params).models
    if job.kind in ("score", "label_replies") and job.experiment:
        spec = job.experiment.asked
        if isinstance(row, Run):
            return any(row.pk in pks for pks in spec.systems.values())
        if isinstance(row, Parser) and "discourse" in spec.annotators:
            return spec.annotators["discourse"].source == row.name
    return False


def detach_experiments(corpus: Corpus) -> None:
    """Their tables stand by themselves. One that has none yet can never get any."""
    corpus.experiments.filter(ready=False).delete()
    for experiment in corpus.experiments.defer("results"):
        experiment.spec = replace(experiment.asked, corpus=corpus.name).as_dict()
        experiment.save(update_fields=["spec"])


def flush_to_disk(folder: Path) -> None:
    for file in folder.rglob("*"):
        if file.is_file():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())


def move_into_place(draft: Path, folder: Path) -> None:
    """Call it inside the transaction that publishes the folder's row."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft.rename(folder)


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
