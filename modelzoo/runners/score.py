from dataclasses import replace

from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.scoring.comparison import compare
from modelzoo.scoring.results import Results
from modelzoo.systems.tidy import tidy_target
from modelzoo.workflows.experiment_replies import coverage_of, failed_targets, shared_replies


def run(attempt: Attempt) -> None:
    experiment = still_there(attempt.job.experiment, "experiment")
    experiment.spec = replace(experiment.asked, failed_targets=failed_targets(experiment)).as_dict()
    coverage = coverage_of(experiment)
    examples, replies = shared_replies(experiment)
    targets, threads = [tidy_target(e) for e in examples], [e.dialogue.thread for e in examples]
    scores = compare(replies, targets, threads, next(iter(replies)), attempt)
    experiment.results = Results(scores=scores, coverage=coverage)
    experiment.ready = True
    with attempt.finishing():
        experiment.save()
