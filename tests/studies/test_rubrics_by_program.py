"""Rubrics and practice through the commands and the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from evaluation.models import Study
from evaluation.questions.files import rubric_text
from evaluation.questions.presets import PRESETS, preset
from groundhog_common.errors import InputError
from tests.studies.test_setting_up import EVERY_TYPE
from tests.support.studies import join, make_study, outputs_csv

pytestmark = pytest.mark.django_db
RUBRIC, JSON = "/api/studies/s/rubric/", "application/json"


@pytest.fixture
def create(tmp_path):
    (tmp_path / "o.csv").write_text(outputs_csv(3, ("solo",)))
    return lambda name, *options: call_command("study", "create", name, "--from", tmp_path / "o.csv", *options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_printed_rubric_makes_the_same_study_and_can_be_corrected(create, tmp_path, capsys, encoding):
    create("s", "--rubric", "usr")
    assert capsys.readouterr().out == "Opened s: 3 tasks from 1 system (solo).\n"
    call_command("study", "rubric", "s")
    text, file = capsys.readouterr().out, tmp_path / "r.json"
    file.write_text(text, encoding=encoding)
    create("t", "--rubric", file)
    assert Study.objects.get(name="t").rubric == preset("usr")
    file.write_text(text.replace("All in all", "Tout compté"), encoding=encoding)
    call_command("study", "rubric", "t", "--set", file)
    assert Study.objects.get(name="t").rubric.primary_question.text.startswith("Tout compté")


def test_the_command_explains_a_rubric_that_it_cannot_use(create, tmp_path, capsys):
    with pytest.raises(InputError, match="one of the presets: groundhog, preference"):
        create("s", "--rubric", "fed")
    (tmp_path / "r.json").write_text('{"questions": [{"type": "scale", "name": "A", "labels": ["x"]}]}')
    with pytest.raises(InputError, match=r"r\.json: Question 1: it needs two or more points"):
        create("s", "--rubric", tmp_path / "r.json")
    with pytest.raises(CommandError, match="not allowed with"):
        create("s", "--rubric", "usr", "--preference-only")
    with pytest.raises(InputError, match="two or more systems"):
        create("s")
    assert "--rubric usr, fed-turn" in capsys.readouterr().err


def test_the_api_takes_a_preset_a_file_or_json_text(api):
    text = rubric_text(preset("usr"))
    for name, rubric in {"a": "usr", "b": text, "c": SimpleUploadedFile("r.json", text.encode()), "d": "no"}.items():
        file = SimpleUploadedFile("o.csv", outputs_csv().encode())
        answer = api.post("/api/studies/", {"name": name, "rubric": rubric, "files": file})
    assert "no preset named 'no'" in answer.json()["rubric"][0]
    assert [study.rubric for study in Study.objects.all()] == [preset("usr")] * 3
    assert [row["name"] for row in api.get("/api/presets/").json()["results"]] == list(PRESETS)


def test_the_whole_rubric_is_fetched_corrected_and_sent_back_but_not_over_a_newer_one(api):
    join(make_study()).rate()
    rubric = api.get(RUBRIC).json()
    assert api.put(RUBRIC, rubric | {"instructions": "New."}, JSON).status_code == 200
    assert "changed since" in api.put(RUBRIC, rubric | {"instructions": "Stale."}, JSON).json()["detail"]
    now = api.get(RUBRIC).json()
    (old,) = now["earlier_versions"]
    assert (now["instructions"], now["version"], now["ratings"]) == ("New.", 2, 0)
    assert (old["version"], old["ratings"], old["rubric"]) == (1, 1, preset("groundhog").as_dict())


@pytest.mark.parametrize("design", ["groundhog", "acute-eval", "fed-turn", EVERY_TYPE])
def test_the_short_form_changes_only_what_it_holds(api, design):
    before = make_study(rubric=design).rubric
    short = api.get("/api/studies/s/").json()["rubric"]
    assert {criterion["key"] for criterion in short["criteria"]} <= {question.key for question in before.questions}
    api.put(RUBRIC, short | {"instructions": "New."}, JSON)
    assert Study.objects.get().rubric == before.model_copy(update={"instructions": "New."})
    more = [*short["criteria"], {"name": "Wit", "labels": ["No", "Yes"]}]
    assert api.put(RUBRIC, short | {"criteria": more}, JSON).json()["rubric"]["criteria"][-1]["key"] == "wit"
    assert [question for question in Study.objects.get().rubric.questions if question.key != "wit"] == [
        *before.questions
    ]


CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yo"}]
PAIR = {"context": "Hi?", "replies": ["Hello.", "Cheese."]}


@pytest.mark.parametrize(
    ("design", "body", "outcome"),
    [
        ("groundhog", {"context": "Hi?", "reply_a": "A", "reply_b": "B", "expected": "b"}, {"preference": -1}),
        ("acute-eval", {"conversations": [CHAT, "Ann: Hi\nBot: No"], "expected": "a"}, {"preference": 1}),
        ("usr", {"replies": ["Hello."], "expected": {"overall": 5, "natural": 1}}, {"overall": [5], "natural": [1]}),
        (EVERY_TYPE, PAIR | {"expected": {"better": "b", "fun": [1, None]}}, {"better": -1, "fun": [1, None]}),
        ("usr", {"replies": ["Hello."], "expected": "a"}, "asks for no preference"),
        ("usr", {"replies": ["Hello."], "expected": {"overall": 6}}, "not an answer to Overall"),
        ("usr", PAIR | {"expected": {"overall": 5}}, "needs one output"),
        ("acute-eval", PAIR | {"expected": {"reason": "So."}}, "free text"),
        ("groundhog", PAIR | {"context": "", "expected": "a"}, "needs a context"),
    ],
)
def test_practice_for_any_design(api, design, body, outcome):
    study = make_study(rubric=design)
    answer = api.post("/api/studies/s/practice/", body | {"feedback": "So."}, JSON)
    if isinstance(outcome, str):
        assert answer.status_code == 400 and outcome in answer.text
    else:
        assert study.tasks.get(kind="practice").expected == outcome


def test_the_schema_describes_each_type_of_question(api):
    schemas = json.loads(api.get("/api/schema/").content)["components"]["schemas"]
    types = [kind["properties"]["type"]["allOf"][0]["enum"][0] for kind in schemas["Question"]["oneOf"]]
    assert types == ["preference", "scale", "slider", "choice", "ticks", "text"]
