"""Each file in cases/ gives its right result. They are model-written, in the shapes of files that people have."""

import json
from pathlib import Path

import pytest

from evaluation.models import Study
from groundhog_common.errors import InputError
from tests.support.commands import command, offered
from tests.support.studies import exported, join

CASES = Path(__file__).parent / "cases"
SOUP, GOLD = "Which soup suits a cold day?", "Any thick soup."
REPLIES = {"tern-7b": "Try lentil soup.", "wren-2b": "Soup is food."}
pytestmark = pytest.mark.django_db


def path_of(case):
    return min(CASES.glob(f"{case}_*")) if "." not in case else CASES / case


def create(case, *options):
    notes = command("study", "create", "s", "--from", path_of(case), *options)[1]
    return Study.objects.get(), notes


def refusal(case, *options):
    with pytest.raises(InputError) as error:
        create(case, *options)
    assert not Study.objects.exists()
    return error


def turns(item):
    return [(speaker, text) for speaker, text, _ in item.turns]


def replies(item):
    return {output.system.name: output.text for output in item.outputs.filter(system__isnull=False)}


def soup_item(study):
    (item,) = (item for item in study.items.all() if item.turns and item.turns[-1][1] == SOUP)
    return item


def analyzed(case, *options):
    return json.loads(command("analyze", path_of(case), "--format", "json", *options)[0])


def counts(results):
    (comparison,) = results["comparisons"]
    assert (comparison["system_a"], comparison["system_b"]) == tuple(REPLIES)
    return comparison["wins_a"], comparison["wins_b"], comparison["equal"]


@pytest.mark.parametrize(
    ("case", "pairs", "context", "reference"),
    [
        *((case, 4, 1, "") for case in ("02", "02b", "09", "09b", "10", "12", "13", "16", "17", "19", "20")),
        *((case, 4, 1, GOLD) for case in ("03", "04", "05", "11", "26")),
        *((case, 4, 3, "") for case in ("06", "06b", "22")),
        ("08", 8, 1, ""),
        ("18", 2, 1, ""),
        ("21", 4, 2, ""),
    ],
)
def test_a_file_becomes_a_study_untouched(case, pairs, context, reference):
    study, _ = create(case)
    item = soup_item(study)
    assert (study.task_count, replies(item), len(item.turns), item.reference) == (pairs, REPLIES, context, reference)
    assert {name for one in study.items.all() for name in replies(one)} == set(REPLIES)
    page = join(study).html
    assert not any(secret in page for secret in (*REPLIES, GOLD, "im_start", "[&#x27;"))


def test_01_numbers_and_labels_are_tags_and_a_review_is_asked_about():
    error = refusal("01")
    assert str(error.value).count("a system, whose") == 1 and "“A fair answer. Mark: 1”" in str(error.value)
    study, notes = create("01", *offered(error, "no system"))
    assert replies(soup_item(study)) == REPLIES
    assert "Kept as tags: difficulty, language, bleu, annotator1, tern-7b_review." in notes
    join(study).rate_all()
    (row,) = (row for row in exported(study) if row["item"] == "1")
    assert [row[tag] for tag in ("difficulty", "language", "bleu", "annotator1")] == ["hard", "en", "0.13", "2"]


def test_01_named_replies_are_the_only_replies():
    study, _ = create("01", "--column", "tern-7b=reply", "--column", "wren-2b=reply")
    assert replies(soup_item(study)) == REPLIES


def test_02b_each_row_names_the_systems_of_its_own_replies():
    assert replies(create("02b")[0].items.get(key="2"))["wren-2b"] == "Plants need care."


@pytest.mark.parametrize("options", [(), ("--column", "system_id=system", "--column", "system_output=response")])
def test_07_a_fact_sheet_is_not_taken_for_the_thread_unasked(options):
    study, _ = create("07", *options, *offered(refusal("07", *options), "it is source"))
    item = study.items.get(grounding__startswith="Fact sheet 1")
    assert (turns(item), replies(item)) == ([("", f"Hello there.\n{SOUP}")], REPLIES)


def test_08_each_turn_is_an_item_of_one_dialogue():
    first, second = create("08")[0].items.filter(dialogue="1").order_by("key")
    assert (first.tags, second.tags) == ({"category": "home", "turn": "1"}, {"category": "home", "turn": "2"})
    assert replies(second)["wren-2b"] == (
        f"User: {SOUP}\nAssistant: Soup is food.\nUser: Say it shorter.\nAssistant: Shorter: Soup is "
    )


@pytest.mark.parametrize("case", ["14_chosen_rejected.jsonl", "14_chosen_rejected.jsonl.gz"])
def test_14_the_shared_start_is_the_context(case):
    study, _ = create(case)
    item = soup_item(study)
    assert (study.task_count, turns(item)) == (4, [("Human", SOUP)])
    assert replies(item) == {"chosen": "Try lentil soup.", "rejected": "Soup is food."}


def test_15_parlais_logs_are_whole_conversations():
    study, _ = create("15")
    assert (study.task_count, {task.output_noun for task in study.tasks.filter(kind="main")}) == (4, {"conversation"})
    assert {name: f"User: {SOUP}\nAssistant: {reply}" for name, reply in REPLIES.items()} in map(
        replies, study.items.all()
    )


def test_21_a_column_named_system_may_be_the_system_prompt():
    assert turns(soup_item(create("21")[0]))[0] == ("System prompt", "You are a brief helper.")


def shown(case, *options):
    rater = join(create(case, *options)[0])
    rater.rate_all(lambda _: "left")
    return "".join(rater.seen)


def test_23_leftovers_are_removed_and_counted():
    pages = shown("23")
    assert not any(mark in pages for mark in ("They want soup", "&lt;", "end▁of", "Assistant:"))
    assert any("is not shown in 6 replies" in line for line in Study.objects.get().report)


def test_24_a_reply_does_not_name_its_system_or_maker():
    pages = shown("24").casefold()
    assert "[name hidden]" in pages and not any(name in pages for name in ("claude", "anthropic", "llama", "by meta"))


def test_25_markdown_swallows_nothing():
    pages = shown("25", "--markdown")
    assert "2*3*4" in pages and "__init__.py" in pages and "<math" in pages


def test_26_the_reference_competes_once_it_is_named_as_a_reply():
    assert replies(soup_item(create("26", "--column", "reference=reply")[0])) == REPLIES | {"reference": GOLD}


def test_27_a_turn_that_repeats_an_earlier_one_stays():
    texts = [text for _, text in turns(create("27")[0].items.get())]
    assert texts == ["Tell me a story.", "A fox found a key.", "Go on.", "It opened a shed.", "Go on."]


def test_28_pandas_index_is_the_id():
    assert sorted(create("28")[0].items.values_list("key", flat=True)) == ["0", "1", "2"]


def test_29_a_forms_labels_are_no_speakers():
    assert [turns(item)[1:] for item in create("29")[0].items.order_by("key")] == [
        [("", "Place: the old mill\nTime: noon on Friday")],
        [("", "Item: kettle\nColour: red\nPrice:")],
    ]


@pytest.mark.parametrize("case", ["29b", "29c"])
def test_29_an_odd_space_does_not_make_a_thread_one_block(case):
    found = [(speaker, text.split()) for speaker, text in turns(create(case)[0].items.get(key="1"))]
    assert found == [("Ann", ["Is", "the", "remake", "any", "good?"]), ("Bob", ["I", "fell", "asleep."])]


def test_53_a_code_page_is_named_with_its_words_and_can_be_chosen():
    assert "is not Unicode, and was read as cp1252: “beðendin”, “Teþekkürler”" in create("53")[1]
    Study.objects.all().delete()
    assert replies(create("53", "--encoding", "cp1254")[0].items.get())["tern-7b"] == "Teşekkürler, çok güzeldi."


MTURK = ("Input.dialogue=dialogue", "WorkerId=rater", "Input.system_a=system_a", "Input.system_b=system_b")
STUDIO = ("data.model1=system_a", "data.model2=system_b", "annotations.0.result.0.value.selected=winner")


@pytest.mark.parametrize(
    ("case", "columns", "wanted", "raters"),
    [
        ("30", (), (3, 1, 2), None),
        ("30", ("judge=rater",), (3, 1, 2), 3),
        ("31", (), (3, 1, 2), 3),
        ("32", (), (3, 2, 0), 3),
        ("32", (*MTURK, "Answer.winner=winner"), (3, 2, 0), 3),
        ("33", (), (4, 0, 0), 1),
        ("33", (*STUDIO, "id=dialogue", "annotations.0.completed_by=rater"), (4, 0, 0), 1),
        ("34", (), (3, 3, 0), 1),
        ("36", (), (12, 0, 0), 1),
    ],
)
def test_a_ratings_file_is_analyzed(case, columns, wanted, raters):
    results = analyzed(case, *(f"--column={column}" for column in columns))
    assert (counts(results), results["raters"]) == (wanted, raters)


def test_32_the_rejected_row_is_counted_aloud():
    assert "32_mturk.csv: left out 1 row whose AssignmentStatus is Rejected." in analyzed("32")["notes"]


def test_35_lengths_and_ids_are_no_scales():
    results = analyzed("35")
    assert results["comparisons"][0]["criteria"] == {}
    assert "Not read as scales: length_a, length_b, id_a, id_b." in results["notes"]


def test_38_a_low_alpha_beside_high_agreement_is_explained():
    assert sum("chance agreement is high" in note for note in analyzed("38")["notes"]) == 1


def test_39c_raters_that_differ_in_case_are_asked_about():
    with pytest.raises(InputError, match="Kim and kim") as error:
        analyzed("39c")
    assert [analyzed("39c", *offered(error, answer))["raters"] for answer in ("one rater", "two")] == [2, 3]
