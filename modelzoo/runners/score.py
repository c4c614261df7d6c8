from dataclasses import replace

from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.models import Experiment
from modelzoo.scoring.comparison import compare
from modelzoo.scoring.results import ModelUse, Results
from modelzoo.systems.tidy import tidy_target
from modelzoo.workflows.experiment_replies import coverage_of, failed_targets, remaining_runs, shared_replies


def run(attempt: Attempt) -> None:
    experiment = still_there(attempt.job.experiment, "experiment")
    experiment.spec = replace(experiment.asked, failed_targets=failed_targets(experiment)).as_dict()
    coverage = coverage_of(experiment)
    examples, replies = shared_replies(experiment)
    targets, threads = [tidy_target(e) for e in examples], [e.dialogue.thread for e in examples]
    scores = compare(replies, targets, threads, next(iter(replies)), attempt)
    experiment.results = Results(scores=scores, coverage=coverage, input_use=use_by_model(experiment))
    experiment.ready = True
    with attempt.finishing():
        experiment.save()


def use_by_model(experiment: Experiment) -> list[ModelUse]:
    """Copied, since the tables outlive the models. A model of another corpus was measured on that one."""
    models = dict.fromkeys(run.model for run in remaining_runs(experiment))
    return [
        ModelUse(model=model.name, use=use)
        for model in models
        if model and model.corpus_id == experiment.corpus_id and (use := model.trained.input_use)
    ]
