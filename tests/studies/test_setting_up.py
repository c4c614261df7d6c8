"""The set-up page, the Rubric tab and the Practice tab, without scripts."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.models import Study
from evaluation.questions.files import rubric_text
from evaluation.questions.presets import PRESETS, preset
from evaluation.questions.rubric import read_rubric
from evaluation.studies import outlook
from evaluation.studies.rubrics import change_rubric
from evaluation.views.rubric_editor import RubricEditor
from groundhog_common.errors import InputError
from tests.support.forms import FormPage
from tests.support.studies import as_csv, join, make_study, outputs_csv

pytestmark = pytest.mark.django_db
EVERY_TYPE = {
    "instructions": "  Two\nlines.\n",
    "show": ["grounding", "reference"],
    "primary": "own_key",
    "questions": [
        {"type": "preference", "name": "Better", "options": "graded", "grades": ["A bit", "A lot"]},
        {"type": "scale", "name": "Tone", "key": "own_key", "first": -2, "labels": ["Bad", "", "Fine", "", ""]},
        {"type": "slider", "name": "Fun", "last": 10, "labels": ["None", "Much"], "not_applicable": True},
        {"type": "choice", "name": "Topic", "options": ["Films", "<b>Other</b>"], "about": "both"},
        {"type": "ticks", "name": "Faults", "options": ["Rude", "Dull"]},
        {"type": "text", "name": "Why", "required": True},
    ],
}


def upload(admin, content=None):
    file = SimpleUploadedFile("o.csv", (content or outputs_csv(12)).encode())
    return FormPage(admin, admin.post("/new-study/", {"uploads": file}).url)


def conversations(systems):
    rows = [[n, system, f"User: Hi {n}\nBot: Hello {place}"] for n in range(3) for place, system in enumerate(systems)]
    return as_csv([["id", "system", "conversation"], *rows])


def test_the_default_study_takes_one_click_and_a_second_click_leads_to_it(admin):
    page = upload(admin)
    values = page.values
    assert not Study.objects.exists()
    assert "o is open" in page.press(create=1).text
    assert admin.post(page.address, values | {"create": 1}).url == "/studies/o/"
    assert Study.objects.get().rubric == preset("groundhog")


def test_a_refusal_to_open_is_said_once_and_keeps_the_rubric(admin):
    make_study()
    page = upload(admin).press(create=1, name="s", instructions="My own.")
    assert page.text.count("already a study named") == 1
    page.press(create=1, name="t", ratings_per_pair=2, percent_twice=10)
    assert page.text.count("not both") == 1 and page.values["instructions"] == "My own."


@pytest.mark.parametrize("name", PRESETS)
def test_the_editor_changes_nothing_in_a_preset(name):
    assert RubricEditor({}, preset(name)).preset_name == name


def test_a_file_with_every_type_comes_through_the_page_as_it_was(admin):
    rubric = read_rubric(EVERY_TYPE)
    page = upload(admin).press(create=1, rubric_file=SimpleUploadedFile("r.json", rubric_text(rubric).encode("utf-16")))
    assert not Study.objects.exists() and "<b>Other</b>" not in page.text
    page.press(create=1)
    assert Study.objects.get().rubric.questions == rubric.questions
    change_rubric(Study.objects.get().pk, rubric)
    tab = FormPage(admin, "/studies/o/rubric/")
    assert read_rubric(json.loads(admin.post(tab.address, tab.values | {"edit": "download"}).getvalue())) == rubric
    assert "is unchanged" in tab.press(save=1).text


def test_questions_are_added_moved_and_removed_and_the_primary_follows(admin):
    page = upload(admin).press(edit="add:").press(edit="up:4", primary=4, **{"q4-name": "Wit"}).press(edit="remove:0")
    page.press(edit="up:0").press(edit="remove:9").press(create=1)
    rubric = Study.objects.get().rubric
    assert [question.key for question in rubric.questions] == ["meaningfulness", "consistency", "wit", "preference"]
    assert rubric.primary == "wit"


def test_what_was_typed_outlives_an_error_a_reload_and_a_look_through_the_presets(admin):
    page = upload(admin).press(create=1, instructions="My own.", size=7, **{"q1-last": "9"})
    assert "Question 2: give a label for each of the 10 points" in page.text and not Study.objects.exists()
    page = FormPage(admin, page.address).press(edit="preset:usr").press(edit="preset:arena")
    assert page.values["q0-answers"] == "both-bad"
    page.press(edit="undo:")
    assert [page.values[name] for name in ("instructions", "size", "q1-last")] == ["My own.", "7", "9"]
    page.press(rubric_file=SimpleUploadedFile("r.json", b"{\n,"))
    assert "r.json, line 2: not a rubric in valid JSON" in page.text and page.values["instructions"] == "My own."


def test_a_change_of_wording_neither_reads_nor_plans_again(admin, monkeypatch):
    page = upload(admin)
    monkeypatch.delattr(outlook.sources, "read_sheets")
    answer = page.live(instructions="Is **plover-2b** good?", ratings_per_pair=3, **{"q0-text": "Does it hang?"})
    assert "<strong>plover-2b</strong>" in answer and "Does it hang?" in answer
    assert "questions name plover-2b" in answer and "<textarea" not in answer


@pytest.mark.parametrize(
    ("content", "offer", "tasks"),
    [
        (outputs_csv(3, ("solo",)), "fed-turn", 3),
        (conversations(["solo"]), "fed-dialogue", 3),
        (conversations(["one", "two"]), "acute-eval", 3),
        (
            as_csv([["id", "system", "context", "response"], *([n, "ab"[n % 2], "Hi?", "Yo"] for n in range(4))]),
            "usr",
            4,
        ),
    ],
    ids=["one system", "its conversations", "two systems' conversations", "no shared ids"],
)
def test_a_file_leads_to_the_design_that_fits_it(admin, content, offer, tasks):
    page = upload(admin, content)
    assert offer in dict(page.response.context["offers"])
    page.press(edit=f"preset:{offer}").press(create=1)
    assert (Study.objects.get().rubric, Study.objects.get().task_count) == (preset(offer), tasks)


def test_a_guessed_role_follows_the_design_and_a_chosen_one_stays(admin):
    chats = [f"User: Hi\nBot: {reply}" for reply in ("Yo", "Hey", "Hello")]
    page = upload(admin, as_csv([["id", "a", "b", "c"], [1, *chats]]))
    assert "2 systems: a, b." in page.press(**{"read:column:0:c": "ignore"}).text
    assert 'id="columns"' in page.live(**{"read:column:0:c": "tag"}) and 'id="columns"' not in page.live()
    for design, role in (("acute-eval", "conversation"), ("arena", "chat")):
        (overview,) = (file["overview"] for file in page.press(edit=f"preset:{design}").response.context["panel"].files)
        assert overview.roles == {"id": "id", "a": role, "b": role, "c": "ignore"}


def test_the_detectable_gap_is_that_of_the_primary_question(admin):
    page = upload(admin, outputs_csv(101))
    # The roots of 7.85 * 0.72 / 108.85, of 7.85 / 108.85, and of 7.85 * 2 / 100.
    assert "<b>23 points</b>" in page.text
    assert "<b>27 points</b>" in page.press(edit="preset:acute-eval").text
    assert "<b>0.40 standard deviations</b>" in page.press(edit="preset:usr").text and "<b>202 tasks</b>" in page.text


def test_wording_is_corrected_after_ratings_and_a_stale_tab_cannot_undo_it(admin):
    join(make_study()).rate()
    one, other = FormPage(admin, "/studies/s/rubric/"), FormPage(admin, "/studies/s/rubric/")
    one.press(save=1, **{"text-0": "Corrected?"})
    assert [(version.version, version.ratings) for version in one.response.context["versions"]] == [(2, 0), (1, 1)]
    for _ in range(2):
        assert "has been changed since" in other.press(save=1, instructions="Stale.").text
    assert other.values["instructions"] == "Stale."
    assert Study.objects.get().rubric.questions[0].text == "Corrected?"
    assert admin.get("/studies/s/rubric/1/").getvalue().decode() == rubric_text(preset("groundhog"))


@pytest.mark.parametrize(
    ("rubric", "typed", "expected"),
    [
        ("graded", {"answer-0": "right-2"}, {"preference": -2}),
        ("usr", {"answer-0": "4", "grounding": "A fact."}, {"overall": [4]}),
        (EVERY_TYPE | {"primary": "fun"}, {"answer-0": "7", "answer-1": "n/a"}, {"fun": [7, None]}),
        (
            EVERY_TYPE | {"primary": "faults"},
            {"answer-0": [2, 1], "answer-1": "none"},
            {"faults": [["Rude", "Dull"], []]},
        ),
    ],
)
def test_practice_takes_an_answer_to_the_primary_question(admin, rubric, typed, expected):
    study = make_study(rubric=rubric)
    page = FormPage(admin, "/studies/s/practice/")
    page.press(context="Hi?", first="Hello.", second="Cheese.", feedback="It greets.", **typed)
    task = study.tasks.get(kind="practice")
    assert (task.expected, task.item.grounding) == (expected, typed.get("grounding", ""))
    assert "Hello." in join(study).html
    assert "It greets." in page.text


def test_a_practice_conversation_needs_its_judged_speaker_and_is_deleted_once(admin):
    study = make_study(content=conversations(["solo"]), rubric="fed-dialogue")
    page = FormPage(admin, "/studies/s/practice/").press(first="Ann: Hi\nBo: Yo", feedback="Short.", **{"answer-0": 1})
    assert "This conversation has: Ann, Bo." in page.text
    page.press(speaker="bo")
    task = study.tasks.get(kind="practice")
    assert task.a.content.speaker == "Bo"
    assert [admin.post(f"{page.address}{task.pk}/remove/").status_code for _ in range(2)] == [302, 302]
    assert Study.objects.get().practice_count == 0


def test_a_practice_answer_to_a_question_that_has_changed_is_asked_for_again(admin):
    study = make_study(rubric="usr")
    page = FormPage(admin, "/studies/s/practice/")
    change_rubric(study.pk, preset("fed-turn"))
    page.press(first="Hello.", feedback="Fine.", **{"answer-0": 1})
    assert "The questions have changed" in page.text and (page.values["first"], page.values["answer-0"]) == (
        "Hello.",
        "",
    )
    page.press(**{"answer-0": 2})
    assert study.tasks.get(kind="practice").expected == {"overall": [2]}


def test_two_questions_cannot_share_a_name_under_different_keys():
    questions = [{"type": "slider", "name": name, "key": key} for name, key in (("Fun", "a1"), ("fun", "a2"))]
    with pytest.raises(InputError, match="two questions are named"):
        read_rubric({"questions": questions})


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"questions": "A"}, "The rubric, `questions`: it must be a list."),
        ({"questions": ["A"]}, "Question 1: it must be an object, in { }."),
        ({"questions": [{"type": "likert"}]}, "Question 1: its `type` must be one of 'preference', 'scale', "),
    ],
)
def test_a_rubrics_faults_are_told_in_the_files_terms(fields, said):
    with pytest.raises(InputError) as refusal:
        read_rubric(fields)
    assert str(refusal.value).startswith(said)


def test_a_short_file_in_the_rubric_tab_keeps_the_studys_design(admin):
    make_study(rubric="usr")
    short = json.dumps({"instructions": "New.", "criteria": [{"name": "Wit", "labels": ["No", "Yes"]}]})
    FormPage(admin, "/studies/s/rubric/").press(rubric_file=SimpleUploadedFile("r.json", short.encode())).press(save=1)
    rubric = Study.objects.get().rubric
    assert (rubric.outputs, rubric.show, [q.name for q in rubric.questions]) == (1, ("grounding",), ["Wit"])


def test_the_rubric_tab_says_when_there_is_no_reference_to_show(admin):
    make_study()
    page = FormPage(admin, "/studies/s/rubric/")
    assert "no column has that role" not in page.text
    assert "reference, and no column has that role" in page.press(edit="preset:mt-bench").text
