"""A hub model judges a study of LLMFAO's replies through the job, beside the crowd's own votes on them."""

import argparse
import csv
import os
import random
import time
from collections import defaultdict
from pathlib import Path

import django

from benchmarks.served import new_site
from tests.support.needs import SHARED_DATA
from tests.support.studies import as_csv

RATINGS_PER_PAIR = 3
Votes = dict[str, str]  # each rater's winner


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text))


def write_outputs(file: Path, data: Path, pairs: int) -> dict[str, Votes]:
    """A random sample of the pairs that three raters voted on. Returns the first three votes, by the pair's id."""
    replies = {(row["id"], row["system"]): row for row in rows_of(data / "outputs/llmfao_responses.csv")}
    votes: defaultdict[tuple[str, ...], Votes] = defaultdict(dict)
    for row in rows_of(data / "ratings/llmfao.csv"):
        given = votes[row["dialogue"], *sorted((row["system_a"], row["system_b"]))]
        if len(given) < RATINGS_PER_PAIR:
            given.setdefault(row["rater"], row["winner"])
    whole = [pair for pair, given in votes.items() if len(given) == RATINGS_PER_PAIR]
    whole = [(key, a, b) for key, a, b in whole if (key, a) in replies and (key, b) in replies]
    rows, chosen = [["id", "dialogue", "context", "system", "response"]], {}
    for item, (key, *systems) in enumerate(random.Random(0).sample(whole, pairs)):
        rows += [[f"p{item}", key, replies[key, one]["context"], one, replies[key, one]["response"]] for one in systems]
        chosen[f"p{item}"] = votes[key, *systems]
    file.write_text(as_csv(rows))
    return chosen


def enter_votes(votes: dict[str, Votes]) -> None:
    """As the ratings of the study's own raters."""
    from django.utils import timezone

    from evaluation.collecting import assign, places, saving
    from evaluation.collecting.corrections import Judgement
    from evaluation.models import Study, TaskKind

    with places.locked(pk=Study.objects.get().pk) as study:
        for task in study.tasks.filter(kind=TaskKind.MAIN):
            names = [output.system.name for output in task.outputs if output.system]
            for name, winner in votes[task.item.key].items():
                rater, _ = study.raters.get_or_create(name=name)
                margin = 0 if task.identical else (winner == names[0]) - (winner == names[1])
                assignment = assign.assign(study, rater, task, timezone.now())
                saving.submit(study, rater, assignment, Judgement({"preference": margin}, margin), 0)
                rater.save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--pairs", type=int, default=300)
    parser.add_argument("--data", type=Path, default=SHARED_DATA, help="with LLMFAO's outputs/ and ratings/")
    options = parser.parse_args()
    with new_site() as site:
        votes = write_outputs(site.folder / "outputs.csv", options.data, options.pairs)
        design = ("--rubric", "preference", "--ratings-per-pair", RATINGS_PER_PAIR)
        site.run("study", "create", "llmfao", "--from", "outputs.csv", *design)
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(GROUNDHOG_HOME=str(site.home), DJANGO_SETTINGS_MODULE="groundhog_web.settings")
        django.setup()
        enter_votes(votes)
        started = time.perf_counter()
        site.start("study", "judge", "llmfao", "--model", f"hub:{options.model}").wait()
        print(f"The job took {time.perf_counter() - started:.0f} s.\n{site.log.read_text()}")
        tables = site.run("study", "results", "llmfao", "--epsilon", "0.1")
        print(tables[tables.index("Judges and metrics") :])
