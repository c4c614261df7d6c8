"""Turns that only one system has: its conversations, its own contexts and its system prompts."""

import pytest

from evaluation.studies.copy import copy_study
from tests.support.designs import as_lines
from tests.support.studies import as_csv, make_study

pytestmark = pytest.mark.django_db


def chat(*texts, prompt=None):
    said = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return [{"role": "system", "content": prompt}, *said] if prompt else said


def study_of(rows, rubric):
    return make_study(content=as_lines(rows), file="o.jsonl", rubric=rubric)


def seen(study):
    """By system: the context's turns, then the output."""
    return {
        output.system.name: [*(f"{turn.speaker}: {turn.text}" for turn in task.item.shown.turns), output.shown]
        for task in study.tasks.filter(kind="main")
        for output in task.outputs
    }


@pytest.mark.parametrize("rubric", ["acute-eval", "fed-dialogue"])
@pytest.mark.parametrize("other", [None, "Be rude.", "Be kind."])
def test_a_conversations_system_prompt_is_shown_only_if_every_system_had_it(rubric, other):
    prompts = {"x": "Be kind.", "y": other}
    study = study_of([{"id": 1, "system": s, "chat": chat("Hi", s, prompt=p)} for s, p in prompts.items()], rubric)
    start = "System prompt: Be kind.\n" if other == "Be kind." else ""
    assert seen(study) == {system: [f"{start}Partner: Hi\nSpeaker: {system}"] for system in prompts}
    assert any("system prompt" in line for line in study.report) == (not start)
    assert study.tasks.filter(a__text__contains="Be kind.").exists()


@pytest.mark.parametrize("other", [None, "Be rude."])
def test_so_is_that_of_a_context(other):
    prompts = {"x": "Be kind.", "y": other}
    rows = [{"id": 1, "system": s, "messages": chat("Hi", prompt=p), "response": s} for s, p in prompts.items()]
    study = study_of(rows, "fed-turn")
    assert seen(study) == {system: ["User: Hi", system] for system in prompts}
    assert [task.item.shown.answers for task in study.tasks.filter(kind="main")] == [0, 0]


def test_a_system_that_opens_the_talk_is_no_prompt():
    contexts = {"x": "System: Hello\nUser: Hi", "y": "System: Hey\nUser: Hi\nSystem: Tea?\nUser: No"}
    rows = [{"id": s, "system": s, "context": context, "response": "Oh"} for s, context in contexts.items()]
    assert seen(study_of(rows, "fed-turn")) == {s: [*context.split("\n"), "Oh"] for s, context in contexts.items()}


@pytest.mark.parametrize("prompt", [None, "Be kind."])
def test_a_systems_earlier_replies_lose_their_leftovers_too(prompt):
    earlier = {"x": "<think>Hm.</think>Hello</s>", "y": "Hey"}
    rows = [
        {"id": 1, "system": s, "messages": chat("Hi", text, "Tea?", prompt=prompt), "response": "Yes"}
        for s, text in earlier.items()
    ]
    assert {s: turns[-3] for s, turns in seen(study_of(rows, "fed-turn")).items()} == {
        "x": "Assistant: Hello",
        "y": "Assistant: Hey",
    }


def test_the_name_of_the_one_who_replies_does_not_tell_systems_apart():
    rows = [{"id": s, "system": s, "context": "Hi?", "speaker": who, "response": "Yo"} for s, who in ("xP", "yQ")]
    assert {task.item.shown.speaker for task in study_of(rows, "fed-turn").tasks.all()} == {"Speaker"}


def test_a_reply_loses_its_own_systems_label_though_that_is_a_plain_word():
    content = as_csv([["id", "context", "ours", "B"], [1, "Which?", "Ours: The first.", "B: Paris."]])
    assert seen(make_study(content=content)) == {"ours": [": Which?", "The first."], "B": [": Which?", "B: Paris."]}


@pytest.mark.parametrize("rubric", ["preference", "fed-turn"])
def test_and_so_does_each_of_its_earlier_replies(rubric):
    rows = [
        {"id": 1, "system": s, "messages": chat("Hi", f"{s}: Yo", "Tea?"), "response": f"{s}: Yes"}
        for s in ("ours", "baseline")
    ]
    shown = seen(study_of(rows, rubric))
    assert shown["ours"] == shown["baseline"]


def test_two_system_messages_are_both_prompts():
    prompted = {"x": [*chat(prompt="One."), *chat("Hi", prompt="Two.")], "y": chat("Hi")}
    rows = [{"id": 1, "system": s, "messages": context, "response": s} for s, context in prompted.items()]
    assert seen(study_of(rows, "fed-turn")) == {system: ["User: Hi", system] for system in "xy"}


def test_in_text_a_system_that_speaks_once_is_a_prompt_only_if_it_says_the_same_again():
    openings = {"x": ["I found the Ritz.", "I found no inn."], "y": ["Be rude.", "Be rude."]}
    rows = [
        {"id": f"{s}{n}", "system": s, "context": f"System: {text}\nUser: Oh", "response": "Yes"}
        for s, texts in openings.items()
        for n, text in enumerate(texts)
    ]
    tasks = study_of(rows, "fed-turn").tasks.filter(kind="main").order_by("item__key")
    assert [task.item.shown.turns[0].text for task in tasks] == [*openings["x"], "Oh", "Oh"]


def test_leftovers_go_where_a_tool_speaks_too():
    context = [*chat("Hi", "<think>Hm.</think>Look"), {"role": "tool", "content": "42"}]
    rows = [{"id": 1, "system": "x", "messages": context}, {"id": 1, "system": "y", "messages": chat("Hi", "Look")}]
    assert "think" not in str(seen(study_of([row | {"response": "Yes"} for row in rows], "fed-turn")))


def test_a_sample_and_its_copy_show_the_prompts_that_the_whole_study_would():
    rows = [
        {"id": n, "system": s, "messages": chat("Hi", s, "Tea?", prompt=f"Persona {n}"), "response": "Yes"}
        for n in range(12)
        for s in "xy"
    ]
    sample = make_study(content=as_lines(rows), file="o.jsonl", rubric="fed-turn", size=5)
    for study in (sample, copy_study(sample, "copy", 3)):
        assert all(task.item.shown.turns[0].text.startswith("Persona") for task in study.tasks.filter(kind="main"))
        assert study.items.count() == 24


def test_a_system_with_a_document_of_its_own_is_blinded_like_the_others():
    asked = {"id": 1, "context": "Is ChatGPT by OpenAI?", "response": "OpenAI makes it."}
    rows = [asked | {"system": s, "grounding": doc} for s, doc in (("gpt-4", "A"), ("llama-2", "A"), ("mistral", "B"))]
    assert list(seen(study_of(rows, "usr")).values()) == [[": Is ChatGPT by OpenAI?", "OpenAI makes it."]] * 3
