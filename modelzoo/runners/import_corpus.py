from pathlib import Path

from modelzoo.corpora.threads import Filters
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.workflows.import_corpus import read, store


def run(attempt: Attempt) -> None:
    corpus = still_there(attempt.job.corpus, "corpus")
    params = attempt.job.params
    paths = [*sorted(attempt.job.folder.glob("files/*/*")), *map(Path, filter(None, [params["public"]]))]
    dialogues, report = read(paths, attempt, Filters(**params["filters"]))
    with attempt.writing():
        corpus.dialogues.only("pk").delete()
    store(corpus, dialogues, report, attempt, attempt.writing)
    for line in corpus.report:
        attempt.log(line)
    with attempt.finishing():
        corpus.save()
