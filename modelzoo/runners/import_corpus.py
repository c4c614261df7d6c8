from pathlib import Path

from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.jobs.params import ImportParams
from modelzoo.workflows.artifacts import clear_dialogues
from modelzoo.workflows.import_corpus import read, store


def run(attempt: Attempt) -> None:
    corpus = still_there(attempt.job.corpus, "corpus")
    params = ImportParams.from_dict(attempt.job.params)
    paths = sorted(attempt.job.folder.glob("files/*/*"))
    if params.public:
        paths.append(Path(params.public))
    dialogues, report = read(paths, attempt, params.filters)
    clear_dialogues(corpus, attempt.writing)
    store(corpus, dialogues, report, attempt, attempt.writing)
    for line in corpus.report:
        attempt.log(line)
    with attempt.finishing():
        corpus.save()
