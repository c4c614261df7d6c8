"""Results and exports of every design, from simulated ratings."""

import csv
import io
import json
import random
import subprocess
import zipfile

import pytest

from evaluation.collecting import assign, saving
from evaluation.collecting.corrections import Judgement
from evaluation.export import figures, ratings, reports
from evaluation.export.methods import methods_paragraph
from evaluation.export.publication import publication_zip
from evaluation.importing.ratings.read import read_ratings
from evaluation.questions.answers import lead_margin
from evaluation.questions.presets import preset
from evaluation.questions.rubric import TAKEN, read_rubric
from evaluation.raters import invitations
from evaluation.results.loading import study_results
from evaluation.stats.analysis import analyze
from evaluation.studies.rubrics import change_rubric
from groundhog_common.files import File
from tests.support import designs, needs
from tests.support.studies import exported, join, make_study, read_outputs, results_of

pytestmark = pytest.mark.django_db
OPTIONS = ["=1+1", "N/A", "50% & <b>$x_1$</b>"]
OF_EACH = [
    {"type": "scale", "name": "On-topic #1", "first": -2, "last": 2, "not_applicable": True},
    {"type": "slider", "name": "Flow", "not_applicable": True},
    {"type": "choice", "name": "Tone", "options": OPTIONS, "not_applicable": True},
    {"type": "ticks", "name": "Faults", "options": OPTIONS, "not_applicable": True},
    {"type": "text", "name": "Why"},
]
OF_BOTH = [question | {"name": f"Pair {question['name']}", "about": "both"} for question in OF_EACH]
PREFERENCES = [
    {"type": "preference", "name": kind, "options": kind} for kind in ("tie", "forced", "both-bad", "graded")
]
EVERYTHING = {"questions": OF_EACH + OF_BOTH + PREFERENCES}
RUBRICS = {
    "graded leads": EVERYTHING | {"primary": "graded"},
    "slider leads": EVERYTHING | {"primary": "flow"},
    "no preference": {"questions": OF_EACH, "primary": "faults"},
    "one output": {"outputs": 1, "questions": OF_EACH},
    "one output, choice leads": {"outputs": 1, "questions": OF_EACH, "primary": "tone"},
    "arena": "arena",
    "forced, with a reason": "acute-eval",
}


def random_answer(question, chance):
    if getattr(question, "not_applicable", False) and chance.random() < 0.15:
        return None
    if question.type == "preference":
        return chance.choice(list(question.choices().values()))
    if question.type in ("scale", "slider"):
        return chance.randint(question.first, question.last)
    if question.type == "ticks":
        return [option for option in question.options if chance.random() < 0.4]
    return chance.choice(question.options) if question.type == "choice" else "=ask Ann Lee"


def rate(study, names=("p", "q", "r"), most=1000):
    study.refresh_from_db()
    chance, rubric = random.Random(0), study.rubric
    for rater in invitations.invite(study, list(names)):
        for _ in range(most):
            if not (assignment := assign.next_assignment(study, rater)):
                break
            answers = {
                question.key: random_answer(question, chance)
                if question.about == "both"
                else [random_answer(question, chance) for _ in range(rubric.outputs)]
                for question in rubric.questions
            }
            judgement = Judgement(
                answers=answers,
                preference=lead_margin(answers, rubric),
                comment="",
                rubric_version=study.rubric_version,
            )
            saving.submit(study, rater, assignment, judgement, 0)
            rater.save()
    study.refresh_from_db()
    return study


def analyzed(name, content):
    return analyze(*read_ratings(File(name, content)))


@pytest.fixture
def unzipped(monkeypatch):
    monkeypatch.setattr(figures, "available", lambda results: [])  # they are slow to draw

    def read(study):
        with publication_zip(study) as file, zipfile.ZipFile(file) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return read


@pytest.mark.parametrize(("systems", "most"), [("ab", 3), ("abc", 1000)], ids=["running", "complete"])
@pytest.mark.parametrize("design", RUBRICS)
def test_an_export_of_any_design_gives_the_studys_own_results(design, systems, most):
    study = rate(make_study(4, [f"sys-{s}" for s in systems], rubric=RUBRICS[design], ratings_per_pair=2), "pq", most)
    own = study_results(study)
    assert own.ratings >= 6
    form = random.Random(design + systems).choice(list(ratings.FORMATS))
    again = analyzed(ratings.FORMATS[form], "".join(ratings.export_ratings(study, form)).encode())
    assert reports.as_json(again) == reports.as_json(own)
    assert reports.render(again, "md") == reports.render(own, "md")


def test_another_preference_can_be_made_the_primary_one_of_an_export():
    study = rate(make_study(6, rubric={"questions": PREFERENCES}))
    file = File("ratings.jsonl", "".join(ratings.export_ratings(study, "jsonl")).encode())
    (own,), (again,) = study_results(study).comparisons, analyze(*read_ratings(file, "graded")).comparisons
    assert again.preference.estimate == own.preferences["graded"].estimate
    assert again.preferences["tie"].estimate == own.preference.estimate


@pytest.mark.parametrize("rubric", ["groundhog", "usr"])
def test_no_question_can_take_the_name_of_an_exports_column(rubric):
    study = make_study(rubric=rubric)
    keys = tuple(question.key for question in study.rubric.questions)
    assert {column for column in ratings.own_columns(study) if not column.startswith(keys)} <= TAKEN


def test_one_outputs_export_has_a_column_for_each_question_and_keeps_text_inert():
    study = rate(make_study(4, rubric=RUBRICS["one output"]))
    rows = list(csv.DictReader(io.StringIO("".join(ratings.export_ratings(study, "csv")).lstrip("\ufeff"))))
    assert ",".join(rows[0]).startswith("dialogue,item,rater,system,on_topic_1,flow,tone,faults,why,context,response,")
    assert {row["why"] for row in rows} == {"'=ask Ann Lee"}
    assert "=1+1" in {row["tone"] for row in exported(study)} - {row["tone"] for row in rows}


def test_every_kind_of_question_shows_on_the_page_and_compiles(admin, tmp_path):
    study = rate(make_study(4, rubric=RUBRICS["slider leads"], ratings_per_pair=2))
    page = admin.get("/studies/s/results/")
    assert "<b>$x_1$" not in page.text and "question=graded" in page.text and "winner=both-bad" in page.text
    assert page.context["tables"][0].title == "Flow"
    assert list(page.context["figures"]) == ["means", "preference", "differences", "scores"]
    assert b"<svg" in admin.get("/studies/s/results/means.svg").getvalue()
    body = reports.render(study_results(study), "tex")
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    command = [needs.program("pdflatex"), "-halt-on-error", "paper.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize("design", ["graded leads", "one output"])
def test_the_zip_has_no_free_text_and_gives_the_studys_results(unzipped, design):
    study = rate(make_study(3, rubric=RUBRICS[design]))
    files = unzipped(study)
    assert b"Ann Lee" not in b"".join(files.values())
    assert reports.as_json(analyzed("ratings.csv", files["ratings.csv"])) == json.loads(files["results.json"])
    assert json.loads(files["results.json"])["systems"] == results_of(study)["systems"]


@pytest.mark.parametrize(
    ("rubric", "content", "words"),
    [
        ("mt-bench", designs.mt_bench, "two replies or whole conversations"),
        ("acute-eval", designs.acute_eval, "two conversations without system names"),
        ("fed-dialogue", designs.fed_dialogues, "one conversation at a time"),
    ],
)
def test_the_zips_items_give_the_same_study_again(unzipped, rubric, content, words):
    lines = [line for line in content().splitlines(True) if rubric != "mt-bench" or '"dialogue": 111' in line]
    study = make_study(content="".join(lines[:6]), file="outputs.jsonl", rubric=rubric)
    files = unzipped(study)
    before, after = (
        {
            key: (entry.replies, entry.reference)
            for key, entry in read_outputs(text, "o.jsonl", rubric=preset(rubric)).entries.items()
        }
        for text in ("".join(lines[:6]), files["items.jsonl"])
    )
    assert before == after
    assert words in files["methods.txt"].decode() and "in our own words" in files["methods.txt"].decode()


def test_each_wording_is_reported_with_its_ratings(unzipped):
    study = rate(make_study(5, rubric="preference"), ["p"], 2)
    fields = study.rubric.as_dict()
    fields["questions"][0]["text"] = "Which is best?"
    change_rubric(study.pk, read_rubric(fields))
    methods = methods_paragraph(study := rate(study, ["q"]), study_results(study))
    assert "2 ratings were given under version 1; 3 under version 2, which changed Preference from “" in methods
    versions = json.loads(unzipped(study)["rubric_versions.json"])
    assert [(one["version"], one["ratings"]) for one in versions] == [(1, 2), (2, 3)]
    assert [row["rubric_version"] for row in exported(study)] == [1, 1, 2, 2, 2]


def test_the_methods_say_what_became_of_not_applicable_answers():
    study = rate(make_study(6, rubric=RUBRICS["one output"]))
    methods = methods_paragraph(study, study_results(study))
    assert "“Not applicable” counted as no answer." in methods
    assert "paired in the dialogues" in methods  # not in all, since some answers are missing


def test_the_methods_name_the_exact_test_of_a_clean_sweep():
    join(study := make_study(6)).rate_all()
    study.refresh_from_db()
    assert "an exact test" in methods_paragraph(study, study_results(study))


def test_a_count_of_one_outputs_answers_links_to_them(admin):
    rate(make_study(4, rubric="usr"))
    cell = admin.get("/studies/s/results/").context["tables"][0].rows[0][-1]
    assert cell.query and admin.get("/studies/s/pairs/", cell.query).context["matches"] == cell.value == 4
