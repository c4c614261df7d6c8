"""Gathers an experiment's replies for scoring."""

from groundhog_common.errors import InputError
from modelzoo.dialogue import Example, sample_examples
from modelzoo.jobs.attempt import still_there
from modelzoo.models import Experiment, Run
from modelzoo.nn.answers import MISSING
from modelzoo.scoring.results import RunCoverage
from modelzoo.stored import dialogues_of, replies_of


def runs_of(experiment: Experiment) -> dict[str, list[Run | None]]:
    """None stands for a run that has been deleted."""
    systems = experiment.asked.systems
    runs = Run.objects.in_bulk([pk for pks in systems.values() for pk in pks])
    return {system: [runs.get(pk) for pk in pks] for system, pks in systems.items()}


def remaining_runs(experiment: Experiment) -> list[Run]:
    return [run for seeds in runs_of(experiment).values() for run in seeds if run]


def failed_targets(experiment: Experiment) -> list[tuple[str, int]]:
    """A run may gain replies to these, so scoring notes them, and every table of the experiment leaves them out."""
    runs = remaining_runs(experiment)
    return sorted({target for run in runs for target in run.failed.values_list("dialogue__key", "position")})


def shared_replies(experiment: Experiment) -> tuple[list[Example], dict[str, list[list[str]]]]:
    """The targets that every run answered; and for each system, each seed's replies to them."""
    examples: dict[str, Example] = {}
    replies = {}
    for system, runs in runs_of(experiment).items():
        if not all(runs):
            raise InputError(f"A run of {system} has been deleted. Start a new experiment.")
        found = [replies_of(run) for run in runs if run]
        examples |= {example.key: example for example, _ in found[0]}
        replies[system] = [{example.key: text for example, text in seed} for seed in found]
    failed = set(experiment.asked.failed_targets or [])
    examples = {key: e for key, e in examples.items() if (e.dialogue.id, e.position) not in failed}
    keys = sorted(key for key in examples if all(key in seed for seeds in replies.values() for seed in seeds))
    if limit := experiment.asked.request.limit:
        sample = sample_examples(dialogues_of(still_there(experiment.corpus, "corpus"), "test"), limit)
        keys = sorted({example.key for example in sample}.intersection(keys))
    if not keys:
        raise InputError("No target has a reply from every run, so there is nothing to compare.")
    texts = {system: [[seed[key] for key in keys] for seed in seeds] for system, seeds in replies.items()}
    return [examples[key] for key in keys], texts


def coverage_of(experiment: Experiment) -> list[RunCoverage]:
    """How many targets each run answered."""
    runs = remaining_runs(experiment)
    return [
        {"run": run.name, "replies": run.answered.count(), "missing": run.replies.filter(outcome__in=MISSING).count()}
        for run in runs
    ]
