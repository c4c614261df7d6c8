"""Practice tasks: a rater's first tasks, each followed by the admin's own answer."""

from collections.abc import Sequence

from django.db.models import Max

from evaluation.collecting import places
from evaluation.display.texts import Scene
from evaluation.importing.content import Content, Context, Conversation
from evaluation.importing.contexts import read_context
from evaluation.importing.conversations import all_turns, judged_conversation, speakers_listed
from evaluation.models import Item, Output, Study, Task, TaskKind
from evaluation.questions.answers import Answers
from evaluation.questions.base import EACH
from evaluation.questions.rubric import Rubric
from evaluation.questions.text import Text
from evaluation.studies import shown_texts
from groundhog_common.errors import InputError
from groundhog_common.text import storable

MOST_PRACTICE = 20
PRACTICE = "practice"  # in place of an item's id


def written_scene(context: object, reference: str = "", grounding: str = "") -> Scene:
    """`context` is text, turns or chat messages, as in a file. It may be empty."""
    thread = read_context([context], "The practice") or Context((), 0)
    return Scene("", storable(grounding), thread.turns, thread.answers, thread.speaker, storable(reference))


def written_conversation(value: object, speaker: str = "") -> Conversation:
    """Without `speaker`, the judged one is found as in a file."""
    turns = all_turns(value, "The conversation")
    if not turns:
        raise InputError("A conversation needs two or more turns, each starting a line as Name: text.")
    if conversation := judged_conversation(value, turns, "", speaker):
        return conversation
    raise InputError(f"Name the speaker who is judged. This conversation has: {speakers_listed(turns)}.")


def add_practice(study: Study, scene: Scene, contents: Sequence[Content], expected: Answers, feedback: str) -> None:
    """`expected` has the admin's answers to some of the questions, in the order of `contents`."""
    contents = [storable(content) if isinstance(content, str) else content for content in contents]
    task = draft_practice(study, scene, contents, expected, storable(feedback))
    if task.b and not (scene.turns or task.a.conversation):
        raise InputError("A practice pair of replies needs a context.")
    if task.identical:
        raise InputError(
            f"A practice pair needs two different {'conversations' if task.a.conversation else 'replies'}."
        )
    store(task)


def draft_practice(
    study: Study, scene: Scene, contents: Sequence[Content], expected: Answers | None, feedback: str
) -> Task:
    if len(contents) != study.rubric.outputs:
        raise InputError(f"This study's practice needs {'one output' if study.rubric.outputs == 1 else 'two outputs'}.")
    item = Item(study=study, key=PRACTICE, dialogue=PRACTICE, practice=True, **vars(scene))
    outputs = [Output.of(content, item) for content in contents]
    task = Task(study=study, kind=TaskKind.PRACTICE, item=item, a=outputs[0], expected=expected, feedback=feedback)
    task.b = outputs[1] if len(outputs) == 2 else None
    shown_texts.show_practice(task, shown_texts.display_for(study.sources(), study.hide))
    return task


def check_expected(expected: Answers, rubric: Rubric) -> None:
    questions = {question.key: question for question in rubric.questions}
    for key, answer in expected.items():
        if key not in questions:
            raise InputError(f"The rubric has no question with the key {key!r}.")
        question = questions[key]
        if isinstance(question, Text):
            raise InputError(f"{question.name} is free text, which has no right answer. Put yours in the feedback.")
        if question.about == EACH and not (isinstance(answer, list) and len(answer) == rubric.outputs):
            raise InputError(f"{question.name} needs a list with an answer for each output.")
        if not all(map(question.accepts, answer if question.about == EACH else [answer])):
            raise InputError(f"{answer!r} is not an answer to {question.name}.")


def store(task: Task) -> None:
    with places.locked(pk=task.study_id) as study:
        if study.practice_count >= MOST_PRACTICE:
            raise InputError(f"A study may have up to {MOST_PRACTICE} practice {study.rubric.task_noun}s.")
        check_expected(task.expected or {}, study.rubric)
        last = study.tasks.filter(kind=TaskKind.PRACTICE).aggregate(last=Max("position"))["last"] or 0
        task.position = last + 1
        for row in (task.item, *task.outputs, task):
            row.save()
        study.practice_count += 1
        study.save(update_fields=["practice_count"])


def remove_practice(task: Task) -> None:
    with places.locked(pk=task.study_id) as study:
        if task.assignments.exists():
            raise InputError(f"A rater has already seen this practice {study.rubric.task_noun}, so it stays.")
        if Item.objects.filter(pk=task.item_id).delete()[0]:
            study.practice_count -= 1
            study.save(update_fields=["practice_count"])


def copy_practice(original: Study, copy: Study) -> None:
    for task in original.tasks.filter(kind=TaskKind.PRACTICE).order_by("position"):
        contents = [output.content for output in task.outputs]
        store(draft_practice(copy, task.item.exact, contents, task.expected, task.feedback))
    copy.refresh_from_db()
