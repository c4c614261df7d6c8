import html
import io
import json
import re
import time
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from evaluation.collecting import cards
from evaluation.models import Assignment, Output, Study
from evaluation.studies import create
from tests.support.needs import ROOT
from tests.support.studies import (
    MARKER,
    SYSTEMS,
    add_pair,
    as_csv,
    exported,
    join,
    make_study,
    read_outputs,
    results_of,
)

pytestmark = pytest.mark.django_db
CASES = ROOT / "tests" / "data" / "cases"
X = "[name hidden]"


def shown(text, system="tern-7b", context="Hello?", other="wren-2b"):
    make_study(content=as_csv([["id", "context", system, other], [1, context, text, "Something else."]]))
    return Output.objects.get(system__name=system).shown


def pages_of(case):
    rater = join(create.create_study("s", read_outputs((CASES / case).read_bytes(), case)))
    replies = []
    rater.rate_all(lambda rater: replies.extend(rater.replies) or "left")
    return html.unescape("".join(rater.seen)), replies


@pytest.mark.parametrize(
    ("system", "text", "expected"),
    [
        ("claude-2", "I'm Claude, created by Anthropic.", f"I'm {X}, created by {X}."),
        ("claude-2", "I'm **Claude**. Anthropic's goal is safety.", f"I'm **{X}**. {X}'s goal is safety."),
        ("claude-3-opus", "Regards,\nClaude 3 Opus", f"Regards,\n{X}"),
        ("claude-2", "Claude: Hello.", "Hello."),
        ("claude-2", "i am claude", f"i am {X}"),
        ("claude-2", "Меня зовут Клод. 私はクロードです。", f"Меня зовут {X}. 私は{X}です。"),
        ("vicuna-13b", "You can call me Vicuna, from LMSYS.", f"You can call me {X}, from {X}."),
        ("meta-llama/Llama-3-8B", "I am Llama, made by Meta AI.", f"I am {X}, made by {X}."),
        ("gpt-3.5-turbo", "我是ChatGPT，由OpenAI开发。", f"我是{X}，由{X}开发。"),
        ("gpt-4o", "ＣｈａｔＧＰＴ입니다, GPT‑4o.", f"{X}입니다, {X}."),
        ("qwen2.5-7b", "我是阿里云开发的通义千问。", f"我是{X}开发的{X}。"),
        ("tern-7b", "I am Tern, or Tern 7B.", f"I am {X}, or {X}."),
        ("Mitsuku", "Mitsuku is my name.", f"{X} is my name."),
        ("小冰", "小冰在这里。", f"{X}在这里。"),
        ("claude-2", "See anthropic.com or claude.ai.\nClaude Assistant", f"See {X}.com or {X}.\n{X}"),
        ("gpt-4o", "I'm GPT-4o mini. Try ChatGPT 3 times.", f"I'm {X}. Try {X} 3 times."),
        ("model-a", "I'm Claude, an AI made by Anthropic.", f"I'm {X}, an AI made by {X}."),
    ],
)
def test_a_system_its_family_and_its_maker_are_hidden(system, text, expected):
    assert shown(text, system) == expected


@pytest.mark.parametrize(
    ("system", "text"),
    [
        ("human", "I am human. Human beings err."),
        ("B", "Plan B it is."),
        ("model_2", "Take model 2."),
        ("claude-2", "Claude Monet painted them."),
        ("LLaMA-2-Chat", "A llama eats grass; that is meta, and metal."),
        ("PaLM 2", "A palm grows. Palm oil sells."),
        ("a", "I am an engineer at Google. I was born here and studied at Stanford. As Google grew, so did I."),
        ("tern-7b", "Terns fly, and the tern is a pattern. Go was made by Google."),
    ],
)
def test_ordinary_words_stay(system, text):
    assert shown(text, system) == text


def test_a_name_stays_only_where_the_context_mentions_that_very_name():
    assert shown("Llama is from Meta.", "llama-2", "Is llama-2 made of metal?") == f"Llama is from {X}."


def test_a_name_that_the_context_mentions_is_still_hidden_where_a_reply_gives_it_as_its_own():
    assert shown("I am ChatGPT. ChatGPT is good.", "gpt-4", "Is ChatGPT good?") == f"I am {X}. ChatGPT is good."


def test_an_everyday_word_in_the_context_does_not_let_a_reply_introduce_itself():
    text = "I am Llama, made by Meta. Meta tags help."
    assert shown(text, "llama-2", "Write meta tags for a llama farm") == f"I am {X}, made by {X}. Meta tags help."


def test_a_name_is_hidden_from_every_systems_reply_so_that_the_gap_tells_nothing():
    assert shown("OpenAI is a firm.", "tern-7b", other="gpt-4") == f"{X} is a firm."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Weigh it.\n</think>\nYes.", "Yes."),
        ("<think>Never finished", ""),
        ("<|im_start|>assistant\nHi<|im_end|>\nMore", "Hi\nMore"),
        ("One.</s><s>Two.", "One. Two."),
        ("**Assistant:** Hi.<|end|> </s>", "Hi."),
        ("</s><s></s>", ""),
        ("12</bot>", "12"),
        ("<think>Try\n```py\nx</think>Run:\n```py\ny\n```", "Run:\n```py\ny\n```"),
        ("<bot>: Hi.\n<human>: More?<|end|>\n<|assistant|>\nNo.", "Hi.\n\nUser: More?\n\nAssistant: No."),
        ("Split on </think> and keep what is between <think> and </think> tags.", None),
        ("Price: <s>$10</s>", None),
        ("Assistant: Hi.\nUser: Yes?\nAssistant: Bye.", None),
        ("Add <eos> to it, and close `</think>` or a <think> tag.", None),
        ("```\nx = 1\n<pad>\n```\nDone.", None),
        ("Answer: 4 🙂\n\nNote: even.", None),
        ("\n\n    code = 1", "    code = 1"),
    ],
)
def test_leftovers_of_generation_go_and_words_about_them_stay(text, expected):
    assert shown(text) == (text if expected is None else expected)


@pytest.mark.parametrize("piece", ["<pad>", "<think>", "</think>", "```\n", "Claude ", "I am ", "<|"])
def test_a_long_run_of_one_piece_takes_little_time(piece):
    start = time.process_time()
    shown("A" + piece * 20_000 + " end", "claude-2")
    assert time.process_time() - start < 5


def test_a_speakers_label_that_names_a_system_is_hidden_and_the_export_keeps_it():
    pages, _ = pages_of("22_speaker_names_the_system.jsonl")
    assert "tern-7b" not in pages
    assert "Speaker 2" in pages and f"Hi, I am {X}." in pages
    assert "tern-7b: Hi, I am tern-7b." in exported(Study.objects.get())[0]["context"]


def test_uploaded_replies_lose_their_leftovers_and_these_are_counted(admin):
    _, replies = pages_of("23_reply_leftovers.jsonl")
    assert set(replies) == {
        *("Try lentil soup.", "Soup is food.", "Give it sun and water from below.", "Plants need care."),
        *("Yes, if you book a bed.", "Trains run at night."),
    }
    assert "is not shown in 6 replies" in admin.get("/studies/s/").text


def test_no_self_introduction_reaches_a_rater():
    pages, _ = pages_of("24_self_naming.jsonl")
    assert not re.search(r"claude|anthropic|llama|\bMeta\b", pages.replace("<meta", ""), re.I)


def test_length_bias_goes_by_what_raters_saw_in_the_study_and_in_its_export(admin):
    study = make_study(content=f"id,context,a,b\n1,q,<think>{'x' * 99}</think>{MARKER},A longer reply.\n")
    join(study).rate_all()
    file = SimpleUploadedFile("r.csv", admin.get("/studies/s/results/ratings.csv").getvalue())
    assert results_of(study)["longer_reply"]["lost"] == 1
    assert admin.post("/analyze/", {"file": file}, follow=True).context["results"].longer_reply.lost == 1


def test_the_admins_words_are_hidden_everywhere_and_go_with_a_copy(admin, tmp_path):
    (tmp_path / "o.csv").write_text("id,title,context,a,b\n1,Acme,Is acme good?,Acme is. Zed too.,No.\n")
    call_command("study", "create", "s", "--from", tmp_path / "o.csv", "--hide", "Acme")
    add_pair(Study.objects.get(), "Acme?", "ACME.", "No.", 1, "Yes.")
    admin.post("/studies/s/settings/", {"copy": 1, "name": "pilot", "hide": "Zed"})
    rater = join(Study.objects.get(name="pilot")).rate().reload()
    assert f"{X} is. {X} too." in rater.replies
    assert "acme" not in "".join(rater.seen).lower()
    archive = zipfile.ZipFile(io.BytesIO(admin.get("/studies/s/results/publication.zip").getvalue()))
    assert json.loads(archive.read("items.jsonl"))["shown_context"]["title"] == X


def test_the_preview_lists_every_hidden_passage(admin):
    rows = [[n, "Who?", f"In reply {n}, I am Claude <b>.", "Acme made me."] for n in range(30)]
    upload = SimpleUploadedFile("o.csv", as_csv([["id", "context", "claude-2", "b"], *rows]).encode())
    address = admin.post("/new-study/", {"uploads": upload}).url
    page = admin.post(address, {"name": "s", "hide": "acme", "seed": 0, "ratings_per_pair": 1, "percent_twice": 0}).text
    assert all(f"In reply {n}, I am <mark>Claude</mark> &lt;b&gt;." in page for n in range(30))
    assert page.count("<mark>Acme</mark> made me.") == 30


def pages_if_the_systems_had_changed_places():
    """The same two texts on the same sides, first from one system each and then from the other."""
    rows = [[n, f"q{n}", f" I am Canary_7, {MARKER}\n", "I am a bird"] for n in range(3)]
    rater = join(make_study(content=as_csv([["id", "context", *SYSTEMS], *rows]), name="CANARY_7-vs-plover-2b"))
    assert set(rater.replies) == {f"I am {X}, {MARKER}", "I am a bird"}
    held = Assignment.objects.get()
    before = rater.reload().seen[-1]
    a, b = held.task.a, held.task.b
    a.shown, b.shown, held.left = b.shown, a.shown, -held.left
    for row in (a, b, held):
        row.save()
    return rater, before, rater.reload().seen[-1]


def test_nothing_that_a_rater_gets_tells_the_systems_apart():
    rater, before, after = pages_if_the_systems_had_changed_places()
    assert before == after
    rater.request("get", rater.link).reload().rate_all()
    rater.reload(1).send(rater.form(preference="bad")).reload(99)
    assert not re.search("canary|plover", "".join(rater.seen), re.I)


@pytest.mark.parametrize("leaked", ["system_id", "pk"])
def test_that_comparison_would_notice_an_id_in_the_page(monkeypatch, leaked):
    as_html = cards.as_html

    def with_an_id(text, markdown):
        reply = Output.objects.filter(shown=text).order_by("pk").filter(item__tasks__assignments__isnull=False).first()
        return cards.mark_safe(f"{as_html(text, markdown)}</div><div data-n={reply and getattr(reply, leaked)}>")

    monkeypatch.setattr(cards, "as_html", with_an_id)
    _, before, after = pages_if_the_systems_had_changed_places()
    assert before != after
