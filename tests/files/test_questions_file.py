"""A file of questions never competes with its gold answers, and a system's file is never taken for one."""

import pytest

from evaluation.importing.doubts import Unsure
from groundhog_common.errors import InputError
from tests.support.commands import offered
from tests.support.designs import as_lines
from tests.support.outputs import QUESTIONS, RIGHT, first, per_system, said, wide
from tests.support.studies import read_several


def answers(column, with_contexts, path="{}.jsonl"):
    def row(system, n):
        return {"id": n, column: said(system, n)} | ({"question": QUESTIONS[n]} if with_contexts else {})

    return per_system(row, path)


def questions(column):
    return as_lines({"id": n, "question": QUESTIONS[n], column: said("z", n)} for n in range(4))


@pytest.mark.parametrize("with_contexts", [True, False])
@pytest.mark.parametrize(
    ("name", "column"), [("questions", "response"), ("questions", "answer"), ("test", "response"), ("data", "output")]
)
def test_the_answer_in_a_file_of_questions_is_the_reference(name, column, with_contexts):
    outputs = read_several({f"{name}.jsonl": questions("answer")} | answers(column, with_contexts))
    assert (first(outputs), outputs.usable()[0].reference) == (RIGHT, said("z", 0))


@pytest.mark.parametrize(
    ("name", "own", "others"),
    [
        ("hred_test", "output", answers("response", False, "{}_test.jsonl")),
        ("mmlu_test", "answer", answers("answer", False)),
        ("mmlu_test", "answer", answers("response", True)),
        ("better_prompts", "output", answers("response", True)),
        ("test", "answer", answers("answer", False, "{}_test.jsonl")),
        ("q", "answer", answers("response", False)),
    ],
)
def test_a_file_that_may_be_either_is_asked_about(name, own, others):
    files, systems = {f"{name}.jsonl": questions(own)} | others, [file.removesuffix(".jsonl") for file in others]
    with pytest.raises(Unsure) as error:
        read_several(files)
    assert set(read_several(files, offered(error, "a system")[1::2]).systems) == {name, *systems}
    outputs = read_several(files, offered(error, "gold")[1::2])
    assert (list(outputs.systems), outputs.usable()[0].reference) == (systems, said("z", 0))


@pytest.mark.parametrize("name", ["test", "context", "prompts", "better_prompts", "llama_test"])
def test_a_file_with_the_other_systems_columns_is_a_system(name):
    files = {f"{name}.jsonl": questions("response")} | answers("response", True)
    assert set(read_several(files).systems) == {name, "x", "y"}


def test_a_wide_file_keeps_its_systems_beside_files_with_no_context():
    files = {"older.csv": wide(hred="h", vhred="v")} | answers("response", False)
    assert set(read_several(files).systems) == {"hred", "vhred", "x", "y"}


@pytest.mark.parametrize("further", [["paraphrase"], ["claim", "snippet"], ["fact1", "fact2"], ["output"]])
def test_further_texts_in_a_test_set_are_asked_about(further):
    files = {"test.csv": wide(answer="z", **dict.fromkeys(further, "other"))} | answers("prediction", False)
    with pytest.raises(Unsure, match=f"Is {further[0]} a system"):
        read_several(files)
    outputs = read_several(files, [f"{column}=tag" for column in further])
    assert (first(outputs), outputs.usable()[0].reference) == (RIGHT, said("z", 0))


def test_replies_alone_are_refused_with_the_advice_to_add_the_questions():
    replies = per_system(lambda system, n: {"label": said("z", n), "predict": said(system, n)})
    with pytest.raises(InputError, match="or a file of questions beside it"):
        read_several({"x.jsonl": replies["x.jsonl"]})
    files = {"questions.jsonl": as_lines({"question": question} for question in QUESTIONS)} | replies
    with pytest.raises(Unsure, match="#row=id"):
        read_several(files)
    assert first(read_several(files, ["#row=id"])) == RIGHT
