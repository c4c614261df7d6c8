"""The demo's steps. Each skips what an earlier run has done."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from django.db import transaction
from django.urls import reverse
from django.utils.text import slugify

from evaluation.collecting.credentials import personal_link
from evaluation.importing.batch import Batch
from evaluation.importing.outputs.roles import Purpose
from evaluation.models import Study
from evaluation.raters import invitations
from evaluation.studies import create, sampling, sources
from groundhog_common.web.addresses import public_link
from groundhog_web.accounts.admins import admin_named, sign_in_link
from modelzoo import coverage, stored
from modelzoo.dialogue import Dialogue
from modelzoo.jobs import queue
from modelzoo.jobs.follow import TerminalProgress, follow_one
from modelzoo.models import STOPPED, Corpus, Job, Run, TrainedModel
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding, Setting
from modelzoo.workflows import generate, import_corpus, train

SAMPLES = Path(__file__).parent / "samples"
SAMPLE_CORPUS = SAMPLES / "film_threads.jsonl"
RATER = "you"
# After so little training, the likeliest reply is nearly the same for every thread.
DECODING = Decoding("sample", temperature=0.7)
Say = Callable[[str], None]


def prepare_corpus(path: Path | None, note: Say) -> Corpus:
    """An earlier run's corpus is used again only if it has this file's texts."""
    stem = slugify(path.resolve().stem)[:60] or "demo-corpus" if path else "sample"
    name, number, paths = stem, 1, [path or SAMPLE_CORPUS]
    with closing(TerminalProgress()) as progress:
        wanted = None
        while corpus := Corpus.objects.filter(name=name, ready=True).first():
            wanted = wanted or fingerprint(import_corpus.read(paths, progress, None)[0])
            if fingerprint(stored.dialogues_of(corpus)) == wanted:
                return corpus
            number += 1
            name = f"{stem}-{number}"
        corpus = import_corpus.import_corpus(name, paths, progress)
    note("\n".join(corpus.report))
    return corpus


def fingerprint(dialogues: Iterable[Dialogue]) -> set[int]:
    return {hash((dialogue.id, dialogue.split, *(turn.text for turn in dialogue.turns))) for dialogue in dialogues}


def offer_example(say: Say) -> None:
    say(f"Admin sign-in (works once): {sign_in_link(admin_named())}")
    study = Study.objects.listed().filter(name="example").first()
    if study is None:
        files = sources.read_files(Batch.at([SAMPLES / "example_outputs.csv"]), {}, Purpose())
        study = create.create_study("example", sources.gather(files, [], False))
    say(f"Rate the example study now (its texts are model-written): {rater_link(study)}")


def rater_link(study: Study) -> str:
    return personal_link(invitations.invite(study, [RATER])[0])


def richest_setting(corpus: Corpus, note: Say) -> Setting:
    setting = next(s for s in reversed(SETTINGS.values()) if not coverage.lacking(corpus, s.layers))
    if missing := coverage.lacking(corpus, SETTINGS["G5"].layers):
        note(f"{corpus.name} has no {', '.join(missing)} layer, so the demo compares B with {setting.name}, not G5.")
    return setting


@transaction.atomic
def queue_work(corpus: Corpus, rival: Setting, device: str | None = None) -> list[Run]:
    limit = min(sampling.FROM_RUNS, corpus.counts["test"]["threads"])
    settings = {f"{corpus.name}-{setting.name}": setting for setting in (SETTINGS["B"], rival)}
    for name, setting in settings.items():
        if not TrainedModel.objects.filter(name=name).exists():
            train.start_training(corpus, name, setting, RECIPES["quick"])
    for name in settings:
        if not Run.objects.filter(name=name).exists():
            generate.start_generation(TrainedModel.objects.get(name=name), corpus, name, DECODING, limit=limit)
    runs = [Run.objects.get(name=name) for name in settings]
    for job in jobs_for(runs):
        if job.status in STOPPED:
            queue.retry(job)
    queue.put_on(device, jobs_for(runs))
    return runs


def jobs_for(runs: list[Run]) -> list[Job]:
    generation = Job.objects.filter(run__in=runs)
    return list((generation | Job.objects.filter(followers__in=generation)).distinct().order_by("pk"))


def finish(corpus: Corpus, runs: list[Run], say: Say) -> None:
    if not all(run.ready for run in runs):
        say(f"Watch the models train: {public_link(reverse('jobs'))}")
    for job in jobs_for(runs):
        follow_one(job, None)
    names = [run.name for run in runs]
    # The name `demo` may be taken by an earlier demo on another corpus.
    taken = Study.objects.filter(name="demo").exclude(systems__name=names[0]).exists()
    name = f"demo-{corpus.name}" if taken else "demo"
    study = Study.objects.listed().filter(name=name).first() or create.create_study(
        name, sources.gather(sources.Files(), names, False)
    )
    say(f"Rate the study {name} ({' against '.join(names)}, {study.task_count} dialogues): {rater_link(study)}")
    say(f"Its results: {public_link(reverse('study-results', args=[name]))}")
