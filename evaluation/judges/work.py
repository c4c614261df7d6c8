"""What a judge's job has to do, and where its answers go. The job's process finds this through a setting."""

from collections.abc import Iterator
from functools import cached_property

from evaluation.importing.content import Content, Conversation
from evaluation.judges import stored
from evaluation.judges.prompts import Prompt
from evaluation.models import Judge, JudgeAnswer, Output, Study, Task
from evaluation.stats.records import A, B
from evaluation.stats.verdicts import SCORE
from evaluation.studies import runs
from groundhog_common.errors import InputError
from groundhog_common.judging import Comparand, Request, Written
from groundhog_common.text import storable

MOST_KEPT = 20_000  # characters of what a model wrote
AT_A_TIME = 200


def unasked(study: Study, judge: Judge | None, limit: int | None) -> list[tuple[int, int]]:
    """A task's id and its order, for each request. Nobody is asked to choose between two identical outputs."""
    tasks = stored.tasks_to_judge(study).filter(identical=False).values_list("pk", flat=True)[:limit]
    answers = judge.answers.values_list("task", "left", "failed") if judge else []
    failed = {(task, left): has_failed for task, left, has_failed in answers}
    every = [(task, left) for task in tasks for left in (A, B)[: study.rubric.outputs]]
    # Those that failed come last, so that they cannot stop the job before it reaches the others.
    return [one for one in every if one not in failed] + [one for one in every if failed.get(one)]


def last_reply(content: Content) -> str | None:
    if isinstance(content, Conversation):
        return content.turns[-1].text if content.ends_in_reply else None
    return content


def comparands(study: Study, judge: Judge | None, limit: int | None) -> list[Comparand]:
    """Each reply that has a reference and no score yet. The true reply is not compared with itself."""
    tasks = stored.tasks_to_judge(study).select_related("item", "a__system", "b__system")[:limit]
    outputs: dict[int, Output] = {}
    for task in tasks:
        for output in task.outputs:
            output.item = task.item
            outputs[output.pk] = output
    done = set(judge.answers.values_list("output", flat=True)) if judge else set()
    true_replies, found = runs.true_replies(study, outputs.values()), []
    for pk, output in outputs.items():
        reference, reply = output.item.reference, last_reply(output.shown_content)
        if not reference.strip() and output.system and output.system.name != runs.TRUE_REPLY:
            reference = true_replies.get(output.item.key, "")
        if pk not in done and reference.strip() and reply is not None:
            found.append(Comparand(pk, reply, reference))
    return found


class JudgesWork:
    """A groundhog_common.judging.Work."""

    def __init__(self, judge: int, limit: int | None) -> None:
        self.pk, self.limit = judge, limit
        self.judge = self.still_there()
        self.study = self.judge.study

    def still_there(self) -> Judge:
        if (judge := Judge.objects.select_related("study").filter(pk=self.pk).first()) is None:
            raise InputError("This job's judge or study has been deleted.")
        if stored.is_outdated(judge, judge.study):
            raise InputError("The study's questions have changed. Start the judge again from the study.")
        return judge

    @cached_property
    def waiting(self) -> list[tuple[int, int]]:
        return unasked(self.study, self.judge, self.limit)

    def request_count(self) -> int:
        return len(self.waiting)

    def requests(self) -> Iterator[Request]:
        for start in range(0, len(self.waiting), AT_A_TIME):
            some = self.waiting[start : start + AT_A_TIME]
            tasks = Task.objects.select_related("item", "a", "b").in_bulk([task for task, _ in some])
            for task, left in some:
                contents = [output.shown_content for output in tasks[task].outputs][::left]
                prompt = Prompt(self.study.rubric, tasks[task].item.shown, contents)
                starts = [field.start for field in prompt.fields]
                yield Request((task, left, prompt), prompt.text, prompt.heading, starts)

    def store_answer(self, request: Request, written: Written) -> None:
        (task, left, prompt), judge = request.about, self.still_there()
        text = storable(f"(No answer. {written.reason})" if written.reason else written.text)
        fields = {
            "answers": prompt.read("" if written.reason else written.text, left),
            "text": text[-MOST_KEPT:],
            "failed": written.failed,
        }
        judge.answers.update_or_create(task_id=task, left=left, defaults=fields)
        stored.note_change(judge)

    def comparands(self) -> list[Comparand]:
        return comparands(self.study, self.judge, self.limit)

    def store_scores(self, scores: dict[int, float]) -> None:
        judge = self.still_there()
        rows = [JudgeAnswer(judge=judge, output_id=pk, answers={SCORE: [score]}) for pk, score in scores.items()]
        JudgeAnswer.objects.bulk_create(rows, ignore_conflicts=True)
        stored.note_change(judge)
