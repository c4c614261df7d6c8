from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.scoring.comparison import compare
from modelzoo.systems.tidy import tidy_target
from modelzoo.workflows.experiment_replies import coverage_of, failed_targets, shared_replies


def run(attempt: Attempt) -> None:
    experiment = still_there(attempt.job.experiment, "experiment")
    experiment.spec["failed_targets"], coverage = failed_targets(experiment), coverage_of(experiment)
    examples, replies = shared_replies(experiment)
    targets, threads = [tidy_target(e) for e in examples], [e.dialogue.thread for e in examples]
    scores = compare(replies, targets, threads, next(iter(replies)), attempt)
    experiment.results = {"scores": scores, "coverage": coverage}
    experiment.ready = True
    with attempt.finishing():
        experiment.save()
