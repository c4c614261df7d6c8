import json

import pytest

from groundhog_common.errors import InputError
from tests.further.conftest import SYSTEMS
from tests.support.commands import command
from tests.support.studies import join, make_study


def exported_pairs(records, choose=lambda rater: rater.marked_side, **options):
    content = "\n".join(map(json.dumps, records))
    study = make_study(content=content, file="o.jsonl", rubric="preference", **options)
    join(study).rate_all(choose)
    return [json.loads(line) for line in command("study", "export", "s", "--format", "dpo")[0].splitlines()]


def said(*turns):
    return [{"role": role, "content": content} for role, content in turns]


def test_a_chat_keeps_its_roles_and_names_but_not_its_reasoning():
    history = said(("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello"), ("user", "Who are you?"))
    replies = {SYSTEMS[0]: "<think>hm</think>I am CANARY_7, a zebra.</s>", SYSTEMS[1]: "A horse."}
    assert exported_pairs([{"id": 1, "messages": history, "responses": replies}]) == [
        {
            "prompt": history,
            "chosen": said(("assistant", "I am CANARY_7, a zebra.")),
            "rejected": said(("assistant", "A horse.")),
        }
    ]


def test_named_speakers_give_text_and_the_second_system_can_win():
    record = {
        "id": 1,
        "context": "Ann: Hi\nBob: Well?",
        "responses": dict(zip(SYSTEMS, ("A horse", "A zebra"), strict=False)),
    }
    assert exported_pairs([record]) == [
        {"prompt": "Ann: Hi\nBob: Well?\nAnn: ", "chosen": "A zebra", "rejected": "A horse"}
    ]


def test_two_conversations_share_their_common_start():
    talks = {
        SYSTEMS[0]: said(("user", "Hi"), ("assistant", "One"), ("user", "More"), ("assistant", "zebra")),
        SYSTEMS[1]: said(("user", "Hi"), ("assistant", "Two"), ("user", "More"), ("assistant", "horse")),
    }
    records = [{"id": 1, "system": name, "conversation": talk} for name, talk in talks.items()]
    (found,) = exported_pairs(
        records, lambda ann: "left" if ann.html.index("zebra") < ann.html.index("horse") else "right"
    )
    assert found["prompt"] == said(("user", "Hi"))
    assert (found["chosen"], found["rejected"]) == (talks[SYSTEMS[0]][1:], talks[SYSTEMS[1]][1:])


def test_the_majority_decides_and_ties_are_counted(api):
    study = make_study(4, rubric="preference", ratings_per_pair=3)
    votes = ("wwl", "llw", "eew", "wle")  # on each pair: the marked reply wins, loses or is equal

    for number, name in enumerate(("ann", "bob", "cy")):

        def choose(rater, number=number):
            other = "left" if rater.marked_side == "right" else "right"
            return {"w": rater.marked_side, "l": other, "e": "equal"}[votes[int(rater.replies[0].split()[1])][number]]

        join(study, name).rate_all(choose)
    response = api.get("/api/studies/s/exports/dpo.jsonl/")
    chosen = {json.loads(line)["chosen"] for line in response.getvalue().splitlines()}
    assert chosen == {"Answer 0 zebra", "Answer 1 horse"}
    assert (response["X-Ties-Left-Out"], response["X-Splits-Left-Out"]) == ("1", "1")


def test_a_study_without_a_preference_says_so():
    make_study(rubric="usr")
    with pytest.raises(InputError, match="needs a preference"):
        command("study", "export", "s", "--format", "dpo")


def test_conversations_with_no_opening_in_common_are_left_out_and_counted():
    records = [
        {"id": 1, "system": name, "conversation": said(("user", f"Hi {n}"), ("assistant", "Hm"))}
        for n, name in enumerate(SYSTEMS[:2])
    ]
    assert exported_pairs(records, lambda _: "left") == []
    assert "1 pair is left out too" in command("study", "export", "s", "--format", "dpo")[1]


def test_the_prompt_ends_at_the_turn_that_was_answered():
    turns = [
        {"id": n, "speaker": name, "text": text}
        for n, (name, text) in enumerate([("Ann", "Soup?"), ("Bob", "Lentil"), ("Cy", "Trains")])
    ]
    record = {
        "id": 1,
        "turns": turns,
        "reply_to": 1,
        "speaker": "Ann",
        "responses": {SYSTEMS[0]: "A zebra", SYSTEMS[1]: "No"},
    }
    assert exported_pairs([record])[0]["prompt"] == "Ann: Soup?\nBob: Lentil\nAnn: "
