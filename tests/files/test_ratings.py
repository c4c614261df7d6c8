import math

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from evaluation.export.tables import result_tables
from evaluation.importing.ratings.read import read_ratings
from evaluation.stats.analysis import analyze
from groundhog_common.errors import InputError
from groundhog_common.files import File

HEADER = "dialogue,rater,system_a,system_b,winner,fluency_a,fluency_b\n"


def read(text):
    return read_ratings(File("r.csv", text.encode()))


def test_a_spreadsheets_spelling_of_names_and_numbers():
    ratings, design = read(
        "My ratings\n\nDialogue;Rater;System A;System B;Winner;Fluency A;Fluency B\n1;r; x;y;TIE;1,5;\n2;r;x;y;Y;1;5\n"
    )
    assert [(r.system_a, r.preference, r.scores[0]) for r in ratings] == [("x", 0, 1.5), ("x", -1, 1)]
    assert math.isnan(ratings[0].scores[1])
    assert [(scale.key, scale.bound) for scale in design.scales] == [("fluency", 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dialogue,rater,winner\n1,r,x\n", "no column system_a, system_b"),
        (HEADER + "1,r,x,y,z,1,1\n2,r,x,y,x,1,1\n3,r,x,y,y,1,1\n", "line 2: `winner` is “z”; it must be 'x', 'y' or"),
        (HEADER + "1,r,x,x,x,1,1\n", "both 'x'"),
        (HEADER + "1,,x,y,x,1,1\n", "`rater` is missing"),
        (HEADER + "1,r,x,y,x,good,1\n", "`fluency_a` is 'good'"),
        (HEADER + "1,r,x,y,x,inf,1\n", "not a number"),
        (HEADER.replace("fluency_b", "fluncy_b") + "1,r,x,y,x,1,1\n", "needs both fluency_a and fluency_b"),
    ],
)
def test_a_bad_row_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


TONES, FAULTS = ("cold", "Warm", "Warm"), ("none", "a | b")
SINGLE = "dialogue,rater,system,Fluency,Overall,Tone,Faults,Why,worker_id\n" + "".join(
    f"{n // 2},r,{'xy'[n % 2]},{n * 9},{n % 5 or ''},{TONES[n % 3]},{FAULTS[n % 2]},w{n},7\n" for n in range(10)
)


def test_the_notes_say_how_each_column_of_one_outputs_ratings_was_read():
    ratings, design = read(SINGLE)
    assert design.file_notes == (
        "Read as sliders: Fluency.",
        "Read as scales: Overall.",
        "Read as one choice with 2 options: Tone.",
        "Read as tick boxes with 2 options: Faults.",
        "Not read as questions: Why, worker_id.",
        "The primary question is taken to be Overall; --primary, or the form, sets another.",
    )
    assert ratings[1].scores == [9, 1, 1, 0, 1, 1] and math.isnan(ratings[0].scores[1])


def test_the_primary_question_can_be_chosen_by_command_page_and_api(admin, api, tmp_path, capsys):
    (tmp_path / "r.csv").write_text(SINGLE)
    call_command("analyze", tmp_path / "r.csv", "--primary", "fluency")
    page, answer = (
        client.post(path, {"file": SimpleUploadedFile("r.csv", SINGLE.encode()), "primary": "Fluency"}, follow=True)
        for client, path in ((admin, "/analyze/"), (api, "/api/analyze/"))
    )
    cache.clear()
    later = admin.get(page.request["PATH_INFO"]).context["headline"]
    assert capsys.readouterr().out.split("\n")[0] == answer.json()["headline"] == later
    assert later.startswith("Fluency: ")
    with pytest.raises(InputError, match="It can be: fluency, overall, tone, faults"):
        read_ratings(File("r.csv", SINGLE.encode()), "why")


STATED = (
    'dialogue,rater,system,q,study_design\n1,r,x,3,"{""outputs"":1,""output"":""reply"",""primary"":""q"",'
    '""questions"":[{""key"":""q"",""name"":""Q"",""type"":""scale"",""span"":4}]}"\n'
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SINGLE.replace(",81,", ",high,"), "line 11: `fluency` is 'high'"),
        ("dialogue,rater,system,why\n1,r,x,Because\n", "no column of answers"),
        ("system,q\nx,3\n", "Which column says what was rated"),
        (STATED.replace("x,3", "x,7"), "`q` is 7, outside 0 to 4"),
        (STATED.replace("system,q", "system,p"), "no column q"),
        (STATED.replace("scale", "choice"), "not as GroundHog wrote it"),
    ],
)
def test_a_bad_file_of_one_outputs_ratings_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_crowd_platforms_own_columns_are_no_questions():
    header = "dialogue,rater,system,WorkTimeInSeconds,HITId,time_ms,age,VALID,valid_range\n"
    _, design = read(header + "".join(f"{n},r,x,{n * 9},{n},{n},30,{n % 2},{n % 3}\n" for n in range(6)))
    assert [(measure.key, measure.span) for measure in design.measures] == [("valid", 1), ("valid_range", 2)]


@pytest.mark.parametrize(("column", "values"), [("Criterion", ("fluency", "overall")), ("aspect", (1, 2))])
def test_rows_that_only_another_column_tells_apart_are_not_pooled(column, values):
    header = f"dialogue,rater,system,{column},score\n"
    with pytest.raises(InputError, match=f"only `{column}` tells apart"):
        read(header + "".join(f"{n},r,x,{value},{n}\n" for n in range(3) for value in values))
    assert read(header + "".join(f"{n},r,x,{values[n % 2]},{n}\n" for n in range(4)))[0]


def test_a_wide_scale_beside_a_winner_stays_ordinal_and_in_the_first_table():
    def analyzed(scores):
        return analyze(*read(HEADER + "".join(f"{n},r,x,y,x,{score},0\n" for n, score in enumerate(scores))))

    few, many = analyzed([0, 50, 100]), analyzed(range(100))
    assert [found.design.scales[0].measure.type for found in (few, many)] == ["scale", "slider"]
    assert {result_tables(found)[0].header[-1] for found in (few, many)} == {"Fluency"}


def test_a_range_alone_does_not_say_where_a_scale_starts():
    header = HEADER.replace("\n", ",fluency_range\n")
    found = analyze(*read(header + "1,r,x,y,x,4,2,4\n2,r,x,y,x,3,1,4\n3,r,x,y,x,4,2,4\n"))
    assert found.systems[0].intervals["fluency"].high > 4  # it may run from 1 to 5
