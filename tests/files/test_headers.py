"""Which row is the header, and that no row is left out in silence. The files in cases/ are model-written."""

import shlex
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.export import reports
from evaluation.importing.choices import Choices, Setting
from evaluation.importing.outputs.understand import read_outputs_sheet
from evaluation.importing.report import report
from evaluation.models import Study
from evaluation.studies import sampling
from groundhog_common.errors import InputError
from groundhog_common.files import File
from tests.files.test_outputs import ROWS, workbook
from tests.support.commands import command
from tests.support.studies import as_csv, outputs_csv, read_outputs, read_several

CASES = Path(__file__).parent / "cases"
UNKNOWN = "nr,frage,a,b\nx1,Wie geht es?,gut,so so\nx2,Und dir?,auch,naja\n"
KNOWN = UNKNOWN.replace("nr,frage", "id,context")
WITH_ROWS_TO_LEAVE_OUT = as_csv([["Outputs of May"], *ROWS[:2], ROWS[0], *ROWS[2:]])
LEFT_OUT = [
    "o.csv: left out 1 row above the header on line 2 (“Outputs of May”).",
    "o.csv: left out 1 repeat of the header (line 5).",
]


def sheet_of(content, name="o.csv"):
    return read_outputs_sheet(File(name, content if isinstance(content, bytes) else content.encode()), Choices())


def advised_options(error):
    return shlex.split(str(error.value).rpartition(", add: ")[2])


@pytest.mark.parametrize(
    ("case", "items", "systems"),
    [("50", 6, ["m1", "m2", "m3", "m4"]), ("51", 12, ["m1", "m2", "m3", "m4"]), ("52", 20, ["bart", "gpt"])],
)
def test_unknown_names_lead_to_a_command_that_keeps_every_row(db, case, items, systems):
    arguments = ("study", "create", "s", "--from", *CASES.glob(f"{case}_*"))
    with pytest.raises(InputError, match="--column") as error:
        command(*arguments)
    assert not Study.objects.exists()
    command(*arguments, *advised_options(error))
    study = Study.objects.get()
    assert sorted(system.name for system in study.systems.all()) == systems
    assert [item.turns[0][1][:10] for item in study.items.all()] == ["Question Q"] * items
    assert {item.outputs.count() for item in study.items.all()} == {len(systems)}


@pytest.mark.parametrize(
    "content",
    [
        "id,utterance,a,b\n1,Why so?,No idea,Ask me\n2,Who else?,Not me,All of us\n",
        "nr,kind,问题,a,b\n1,x,为什么,不知道,问我\n2,x,还有谁,不是我,大家\n",
        "id,User's turn,Bot,Said\n1,Why so?,a,No idea\n1,Why so?,b,Ask me\n2,Who else?,a,Not me\n2,Who else?,b,Us\n",
        "context,Bot,Said\nWhy so?,a,No idea\nWho else?,a,Not me\nWhy so?,b,Ask me\nWho else?,b,All of us\n",
        "context,model,Said\nWhy so?,a,No idea\nWho else?,a,Not me\nWhy so?,b,Ask me\nWho else?,b,All of us\n",
    ],
    ids=["wide", "Chinese", "long", "only the context known", "only the reply unknown"],
)
def test_partly_known_names_lead_to_working_options_too(content):
    with pytest.raises(InputError) as error:
        read_outputs(content).usable()
    outputs = read_outputs(content, columns=advised_options(error)[1::2])
    assert (list(outputs.systems), len(outputs.usable())) == (["a", "b"], 2)


@pytest.mark.parametrize(
    "rows",
    [
        ["nr,kind,text,bot", "x1,knowledge,Why?,Because", "x2,other,Who?,Me"],
        ["nr,act,next,text", "x1,other,other,Why?", "x2,question,answer,Who?"],
        ["nr,act,next,text", "x1,question,answer,Why?", "x2,question,humor,Who?"],
        ["id,text,a,b", "x1,Why?,Because,So", "x2,question,answer,reply"],
        ["nr,text,same,same again", "x1,Pick: id;question;answer,One,Two", "x2,Why?,One,Two"],
        ["nr,act,text,bot", "x1,question,Hello,Hi", "x2,greeting,Good day,Yes"],
        ["text,a,b", "question,What do you mean?,Sorry?", "How are you,Fine,Well"],
        [",text,a,b", "first,Why?,Because,So", "second,Who?,Me,You"],
    ],
)
def test_no_row_of_data_is_taken_for_the_header(rows):
    for name, content in (("o.csv", "\n".join(rows)), ("o.xlsx", workbook([row.split(",") for row in rows]))):
        sheet = sheet_of(content, name)
        assert (sheet.columns, len(sheet.rows)) == ([name or "Unnamed: 0" for name in rows[0].split(",")], 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,a,b\n1,Why?,Because,So\n2,Who?,Me,You\n", "line 2: 4 cells, but the header has 3"),
        ("text,a,b\nWhy?,Because,So\nWho, me, now?,Me,You\nHow?,So,Thus\n", "line 3: 5 cells, but the header has 3"),
        (",,text,a,b\nx,y,Why?,Because,So\nx,z,Who?,Me,You\n", "line 2: column 2 has a value but no name"),
    ],
)
def test_a_header_that_does_not_fit_its_rows_is_refused_and_not_passed_over(content, message):
    with pytest.raises(InputError, match=message):
        sheet_of(content)


@pytest.mark.parametrize(
    ("titles", "table"),
    [
        ("Outputs\n", UNKNOWN),
        ("Outputs,,,\nExported,2026-05-01,,\n", UNKNOWN),
        ("Outputs\n", UNKNOWN.replace(",", ";")),
        ("Outputs of May, final, checked\n", KNOWN),
        ("Title,My outputs\nModel,v2\nBy,ann\n", KNOWN),
        ("Report,,,May\n", KNOWN),
        ("Column1,Column2,Column3,Column4\n", KNOWN),
        ("Title,My outputs\n", "context,a,b\nWhy?,Because,So\nWho?,Me,You\n"),
        ("Prompt,v2\n", "context,response\nHow are you,Fine\nSeen a film,No\n"),
        ("Prompt,v2\nBy,ann\n", "context,response\nHello,Hi\nBye,Ciao\n"),
        ("Model outputs,Ann Lee,2024-05-01\n", "prompt,bart,gpt\nHow are you,Fine,Good\nSeen a film,Yes,No\n"),
        ("Results,May 2024\n", "prompt,bart,gpt\nHow are you,Fine,\nSeen a film,Yes,No\n"),
        ("Results,May 2024\n", UNKNOWN.replace("naja", "")),
        ("Item,Item,Reply,Reply\n", KNOWN),
        ("ID,Prompt,Response,Response\n", KNOWN),
        ("Model,gpt\nPrompt,v2\n", "Prompt,a,b\nWhy?,Because,So\nWho?,Me,You\n"),
    ],
)
def test_titles_above_the_header_are_passed_over_and_counted(titles, table):
    sheet = sheet_of(titles + table)
    assert (sheet.columns, len(sheet.rows)) == (sheet_of(table).columns, 2)
    assert f"left out {len(titles.splitlines())} row" in sheet.notes[0]


def test_a_bare_name_among_the_rows_of_data_is_data():
    rows = ["text,a,b", "Good day,Hi,Hello", "Question,Yes,Go on", "How are you,Fine,Well"]
    assert len(sheet_of("\n".join(rows)).rows) == 3


@pytest.mark.parametrize(
    "content",
    [
        "Input,Model A,Model B\nprompt,bart,gpt\nHow are you,Fine,Good\nSeen a film,Yes,No\n",
        "act,bart,gpt\nquestion,Yes,No\ngreeting,Hi,Hello\nfarewell,Bye,Ciao\n",
    ],
)
def test_two_rows_that_could_each_be_the_header_are_both_named(content):
    first, second = (line.replace(",", " ") for line in content.splitlines()[:2])
    with pytest.raises(InputError, match=f"line 1 .“{first}”. or line 2 .“{second}”") as error:
        sheet_of(content)
    assert advised_options(error) == ["--header", "o.csv:2"]
    for line in (1, 2):
        sheet = read_outputs_sheet(File("o.csv", content.encode()), Choices((Setting("header", str(line)),)))
        assert (sheet.columns, len(sheet.rows)) == (content.splitlines()[line - 1].split(","), 4 - line)


def test_a_file_with_no_header_keeps_its_first_row():
    content = {"o.tsv": "Why?\tBecause\tSo\nWho?\tMe\tYou\n"}
    outputs = read_several(content, ["1=context", "2=reply", "3=reply"], header=["0"])
    assert [entry.replies for entry in outputs.usable()] == [{"2": "Because", "3": "So"}, {"2": "Me", "3": "You"}]


def test_a_joined_files_header_is_no_item_however_it_is_spelled():
    outputs = read_outputs(KNOWN + "\ufeffID,Context,a,b\nx3,Why?,One,Two\n")
    assert list(outputs.entries) == ["x1", "x2", "x3"]
    assert report(outputs) == ["outputs.csv: left out 1 repeat of the header (line 4)."]


def test_a_workbooks_other_sheets_are_named():
    outputs = read_outputs(workbook(ROWS, [["x9", "A stray row", "One", "Two"]]), "o.xlsx")
    assert "o.xlsx: left out 1 other sheet (Sheet2)." in report(outputs)


def test_rows_left_out_are_counted_by_the_preview_the_api_and_the_command(admin, api, tmp_path):
    (file := tmp_path / "o.csv").write_bytes(WITH_ROWS_TO_LEAVE_OUT.encode())
    preview = admin.post("/new-study/", {"uploads": SimpleUploadedFile("o.csv", file.read_bytes())}, follow=True).text
    answer = api.post("/api/studies/", {"name": "a", "files": SimpleUploadedFile("o.csv", file.read_bytes())}).json()
    _, notes = command("study", "create", "c", "--from", file)
    for line in LEFT_OUT:
        assert line in preview and line in answer["report"] and line in notes


def test_more_items_than_a_study_holds_need_an_explicit_size(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_TASKS", 5)
    assert sampling.checked_size(read_outputs(outputs_csv(5)), None) == 5
    with pytest.raises(InputError, match=r"6 pairs.*up to 5.*--size"):
        sampling.checked_size(read_outputs(outputs_csv(6)), None)
    assert sampling.checked_size(read_outputs(outputs_csv(6)), 5) == 5


def test_analyze_counts_the_rows_that_it_leaves_out(admin, api, tmp_path):
    header = "dialogue,rater,system_a,system_b,winner\n"
    (file := tmp_path / "r.csv").write_text(f"Ratings\n{header}1,r,x,y,x\n{header}2,r,x,y,y\n")
    page = admin.post("/analyze/", {"file": SimpleUploadedFile("r.csv", file.read_bytes())}, follow=True).text
    notes = api.post("/api/analyze/", {"file": SimpleUploadedFile("r.csv", file.read_bytes())}).json()["notes"]
    printed = ["".join(command("analyze", file, "--format", form)) for form in reports.FORMATS]
    for text in (page, " ".join(notes), *printed):
        words = " ".join(text.split())
        assert "left out 1 row above the header on line 2" in words and "left out 1 repeat of the header" in words
