from modelzoo.corpora.detect import read_corpus
from modelzoo.importing import store
from modelzoo.jobs.attempt import Attempt, still_there


def run(attempt: Attempt) -> None:
    corpus = still_there(attempt.job.corpus, "corpus")
    dialogues, report = read_corpus(sorted(attempt.job.folder.glob("files/*/*")), attempt)
    with attempt.writing():
        corpus.dialogues.only("pk").delete()
    store(corpus, dialogues, report, attempt, attempt.writing)
    for line in corpus.report:
        attempt.log(line)
    with attempt.finishing():
        corpus.save()
