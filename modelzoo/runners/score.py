from modelzoo.experiments import shared_replies
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.scoring.comparison import compare
from modelzoo.systems.tidy import tidy


def run(attempt: Attempt) -> None:
    experiment = still_there(attempt.job.experiment, "experiment")
    examples, replies = shared_replies(experiment)
    targets, threads = [tidy(e.target.text) for e in examples], [e.dialogue.thread for e in examples]
    experiment.results = {"scores": compare(replies, targets, threads, next(iter(replies)), attempt)}
    experiment.ready = True
    with attempt.finishing():
        experiment.save()
