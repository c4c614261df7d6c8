"""What a rater's page holds and says, in every design."""

import json
import re

import pytest

from evaluation.display.texts import Scene
from evaluation.models import Assignment, Rating, TaskKind
from evaluation.questions.presets import PRESETS
from evaluation.stats.records import A, B
from evaluation.studies import practice
from groundhog_common.turns import Turn
from tests.support.every_type import ONE_OUTPUT, TWO_OUTPUTS, conversations
from tests.support.studies import as_csv, join, make_study

pytestmark = pytest.mark.django_db
SCENE = Scene("", "", (Turn("Ann", "Hello?"),), 0, "")
SHOWN_ALIKE = conversations().replace("A **zebra", "<s>A **horse")


def study_of_conversations(rubric, content=None, **options):
    return make_study(rubric=rubric, content=content or conversations(), file="o.jsonl", **options)


def words(rater):
    return " ".join(re.sub(r"<[^>]*>", " ", rater.html).split())


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("rubric", PRESETS)
def test_every_preset_is_rated_to_its_end_and_names_no_system(rubric, whole):
    study = study_of_conversations(rubric) if whole else make_study(3, rubric=rubric)
    rater = join(study)
    assert ('class="context"' in rater.html, "Being judged" in rater.html) == (not whole, whole)
    while rater.has_pair:
        assert rater.answer().status == 200
    assert f"You have rated {study.task_count} {study.rubric.task_noun}s" in rater.html
    assert not re.search("canary|plover", "".join(rater.seen), re.I)


def test_questions_come_in_the_admins_order_and_name_their_output():
    rater = join(study_of_conversations(TWO_OUTPUTS))
    each = [question["name"].lower() for question in ONE_OUTPUT["questions"]]
    fields = re.findall(r'<(?:input type="(?:radio|checkbox|number)"|textarea)\s+name="([\w-]+)', rater.html)
    sides = [f"{side}-{key}" for side in ("left", "right") for key in each]
    assert list(dict.fromkeys(fields)) == ["kinder", *sides, "wiser", "funnier", "reason", "comment"]
    assert "Conversation 2: Length" in words(rater) and "Kinder Who is kinder?" in words(rater)
    assert rater.entered == {}


def test_a_design_of_one_conversation_speaks_of_no_pair_and_no_reply():
    rater = join(study_of_conversations(ONE_OUTPUT, markdown=True))
    assert "Rate this conversation" in rater.html and "Judge <strong>only</strong>" in rater.html
    assert re.search("A <strong>(zebra|horse)</strong>", rater.html)
    rater.send(rater.hidden | {"skip": 1, "skip_reason": "No."}).reload(1)
    assert "A task that you skipped" in rater.html
    assert not re.search(r"\b(pair|repl[yi])", words(rater), re.I)


@pytest.mark.parametrize("left", [A, B])
def test_every_type_comes_back_after_a_refusal_as_a_correction_and_in_a_conflict(left):
    rater = join(study_of_conversations(TWO_OUTPUTS))
    Assignment.objects.update(left=left)
    hidden = rater.hidden
    given = rater.first_answers() | {"right-id": "n/a", "right-action.na": "1", "left-save.3": "1", "wiser": "right-2"}
    del given["right-action"]
    assert rater.send(hidden | given | {"left-matches": " "}).status == 422
    assert rater.entered == given | {"left-matches": " "}
    assert rater.send(hidden | given).reload(1).entered == given
    rater.send(hidden | given | {"wiser": "equal", "left-action": "40"})
    assert "Conversation 1: Action 0 Never 40 Wiser Conversation 2: Better Equal Keep" in words(rater)


@pytest.mark.parametrize(("rubric", "asked"), [(TWO_OUTPUTS, 8), ("acute-eval", 1)])
def test_two_conversations_that_are_the_same_are_shown_once(rubric, asked):
    rater = join(study_of_conversations(rubric, SHOWN_ALIKE))
    assert "Both conversations are the same" in rater.html and "Conversation 2" not in rater.html
    assert rater.html.count('<fieldset class="question') == asked
    assert rater.answer().status == 200


@pytest.mark.parametrize(("rubric", "shown"), [("mt-bench", ["Forty-two"]), ("usr", ["A fact"]), ("arena", [])])
def test_a_reference_is_sent_only_where_the_rubric_shows_it(rubric, shown):
    rows = [{"id": 1, "context": "Hi?", "system": s, "response": s * 2} for s in "ab"]
    content = "".join(json.dumps(row | {"reference": "Forty-two", "grounding": "A fact"}) + "\n" for row in rows)
    page = join(make_study(rubric=rubric, content=content, file="o.jsonl")).html
    assert re.findall(r'class="panel".*?dir="auto">(.*?)<', page, re.S) == shown
    assert ("Forty-two" in page, page.count("A fact")) == (rubric == "mt-bench", 1)


def test_html_in_instructions_labels_and_turns_stays_text():
    choice = {"type": "choice", "name": 'A "<i>"', "text": "<i>", "options": ["<i>", "b"]}
    slider = {"type": "slider", "name": '"><i>b', "labels": ['"><i>', "<i>"]}
    rubric = {"outputs": 1, "instructions": "<i> [a](http://b)", "questions": [choice, slider]}
    rater = join(study_of_conversations(rubric, conversations().replace("Question", "<i>")))
    assert "<i>" not in rater.html and "[a](http://b)" in rater.html


@pytest.mark.parametrize(
    ("expected", "said"),
    [
        ({}, "That was practice. Why."),
        ({"kinder": -1}, "We agree. Why. Question Our answer Yours Kinder Reply 1 Reply 1 Continue"),
        ({"action": [90, 5]}, "Reply 1: Action 5 0 Never Reply 2: Action 90 0 Never (differs)"),
    ],
)
def test_practice_feedback_goes_by_the_sides_that_the_rater_saw(expected, said):
    study = make_study(rubric=TWO_OUTPUTS)
    practice.add_practice(study, SCENE, ["Hi.", "Go away."], expected, "Why.")
    rater = join(study)
    Assignment.objects.update(left=B)
    assert said in words(rater.answer())


@pytest.mark.parametrize("rubric", ["usr", "acute-eval"])
def test_an_attention_check_differs_from_a_task_in_its_words_alone(rubric):
    rater, markup = join(study_of_conversations(rubric, conversations(12), check_every=2)).answer(), {}
    while rater.has_pair:
        kind = Assignment.objects.get(state="held").task.kind
        markup[kind] = re.sub(r'dir="auto">[^<]*|\d+', "", rater.html)
        rater.answer()
    assert markup[TaskKind.CHECK] == markup[TaskKind.MAIN]


def test_a_page_from_the_last_release_still_saves_and_finds_what_its_script_needs():
    rater = join(make_study(content=as_csv([["id", "context", "a", "b"], *([n, "Hi?", "Yes", "No"] for n in "12")])))
    scales = {
        f"{side}-{key}": "2" for side in ("left", "right") for key in ("coherence", "meaningfulness", "consistency")
    }
    form = {"ticket": rater.hidden["ticket"], "number": "1", "rubric": "1", "comment": "", "skip_reason": ""}
    response = rater.client.post(rater.base, form | scales | {"preference": "equal"}, headers={"X-Fragment": "1"})
    assert (response["X-Saved"], Rating.objects.get().preference) == ("yes", 0)
    assert response.text.startswith('<div class="standing"')
    for needed in ('data-saved="Saved"', 'class="thread"', ' answered"', 'id="finish"', 'id="save"', 'id="warning"'):
        assert needed in response.text
    assert "".join(re.findall(r'data-key="(.)"', response.text)) == "012" * 6 + "102"


def test_optional_text_alone_does_not_let_an_unseen_pair_be_saved():
    rubric = {"questions": [{"type": "preference", "name": "Better"}, {"type": "text", "name": "Faults"}]}
    rater = join(study_of_conversations(rubric, SHOWN_ALIKE))
    assert "Enter goes on There is nothing to choose between" in words(rater)
    assert rater.answer().status == 200
