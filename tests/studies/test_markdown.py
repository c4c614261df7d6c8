import json
import random
import re
import time
import unicodedata
from collections import Counter
from html.parser import HTMLParser

import pytest

from evaluation.collecting.cards import as_html
from evaluation.display.markdown import markdown_html
from tests.support import needs


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.text, self.tags, self.attributes = "", Counter(), set()
        self.feed(as_html(text, True))

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attributes}


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


OPERATIONS = [
    *("2*3*4", "a*b", "x**2 + y**2", "(a+b)*(c-d)", "5 * 6", "COUNT(*)", "*.py", "**/*.txt", "/* note */", "a<b>c"),
    *("__init__.py", "snake_case_name", "C:\\temp\\*", "\\d+\\.\\d*", "&amp;", "&#42;", "$5 and $10", "$HOME/$USER"),
    *("50%", "~3", "[a](b)", "x^2", "1/2", "!=", "C#", "<b>"),
]
FORMULAS = ["x+1", "a*b*c", "a_1-b_2", "y<3", "n!", "50% 7", "\\frac{1", "\\text{<i>w</i>}", "\\phantom{q}"]


def random_reply(chance):
    """A reply, and the pieces of it that a rater must be able to read, in order."""
    pieces = []

    def piece(text):
        pieces.append(text)
        return text

    def word():
        return piece(f"w{chance.randrange(1000)}é")

    def inline():
        kind = chance.randrange(4)
        if kind == 0:
            return piece(chance.choice(OPERATIONS))
        if kind == 1:
            mark = chance.choice(["*", "**", "_", "~~", "`"])
            return f"{mark}{word()}{mark}"
        if kind == 2:
            latex = chance.choice(FORMULAS)
            pieces.extend(re.findall(r"[\w+*<!%-]", re.sub(r"\\[a-z]+|_", "", latex)))
            return chance.choice(["\\({}\\)", "\\[{}\\]", "$${}$$"]).format(latex)
        return word()

    def line():
        return " ".join([word(), *(inline() for _ in range(chance.randrange(4)))])

    def row():
        return "| " + " | ".join(line() for _ in range(chance.randint(1, 4))) + " |"

    blocks = [
        line,
        lambda: f"## {line()}",
        lambda: f"{'> ' * chance.randint(1, 60)}{line()}",
        lambda: "\n".join(f"{'  ' * depth}- {line()}" for depth in range(chance.randint(1, 30))),
        lambda: "\n".join(f"{piece(f'{chance.randrange(20)}.')} {line()}" for _ in range(3)),
        lambda: f"| {word()} | {word()} |\n|:-:|--:|\n{row()}\n{row()}",
        lambda: f"```{word()} {word()}\n{piece('a = *b*')}\n```",
        lambda: "\n".join(map(piece, ["10", "- 4", "+ 3", "* 2"])),
        lambda: "\n".join(map(piece, ["x", "=", "y"])),
        lambda: piece(chance.choice([">= 5", "> 50%", ">>> f()"])),
    ]
    return "\n\n".join(chance.choice(blocks)() for _ in range(chance.randint(1, 5))), pieces


def test_no_word_or_operator_of_a_reply_is_lost():
    for seed in range(500):
        reply, pieces = random_reply(random.Random(seed))
        text, place = squeezed(Page(reply).text), 0
        for piece in map(squeezed, pieces):
            assert piece in text[place:], (seed, piece, reply)
            place = text.index(piece, place) + len(piece)


def test_real_replies_lose_no_letter_or_digit_and_their_maths_is_rendered():
    lines = needs.data("designs/mt_bench/model_answer/gpt-4o.jsonl").read_text().splitlines()
    replies = [turn for line in lines for turn in json.loads(line)["choices"][0]["turns"]]
    for reply in replies:
        words = re.sub(r"\\begin\{\w+\*?\}(\{[lcr|]+\})?|\\end\{\w+\*?\}|\\[a-zA-Z]+", "", reply)
        assert Counter(filter(str.isalnum, squeezed(words))) <= Counter(squeezed(Page(reply).text))
    assert sum(Page(reply).tags["math"] for reply in replies) > 300


def test_what_a_system_wrote_is_shown_with_its_maths_rendered():
    case = json.loads((needs.ROOT / "tests/data/cases/25_markdown_swallows.jsonl").read_text())
    page = Page(case["tern-7b"])
    assert (page.text.strip(), page.tags["math"]) == ("2*3*4 = 24, so x is 24; see __init__.py", 2)
    assert Page(case["wren-2b"]).text.split() == ["1.", "one", "1.", "two", "7.", "seven"]


@pytest.mark.parametrize(
    ("text", "tag", "count"),
    [
        ("**Note:** a *b* _c_ (**d**), **S**mart, 这是**重点**内容", "strong", 4),
        ("**Note:** a *b* _c_", "em", 2),
        ("$x^2$ costs $5 and $10, or $3-$4", "math", 1),
        ("So:\n\\[\na\n- b\n= c\n\\]\nDone.", "math", 1),
        ("$$\\begin{aligned}a&=b\\\\[2pt]c&=d\\end{aligned}$$", "mtr", 2),
        ("`\\(x\\)` and \\(see the note\\)", "math", 0),
        ("| a |\n|---|\n| b |", "td", 1),
    ],
)
def test_markup_is_still_markup(text, tag, count):
    assert Page(text).tags[tag] == count


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<img src=x onerror=alert(1)>}",
        r"\text{&#x0003C;img&#x0003E; &#xD800;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}\class{bar}{y}\color{white}{z}",
        r"x\hspace{999em}y",
        "{" * 1500 + "x" + "}" * 1500,
    ],
    ids=range(6),
)
def test_a_formula_stays_text(latex):
    page = Page(f"\\({latex}\\)")
    assert "img" not in page.tags
    assert page.attributes <= {"class", "display"}
    assert page.text.encode().strip()


@pytest.mark.parametrize("piece", ["\\(", "\\[", "\\[\n", "$a ", "$$\n", "*a ", "\\\\[", "\\\\"])
def test_a_text_of_unclosed_marks_takes_little_time(piece):
    start = time.process_time()
    Page("\\[" + piece * 5000 + "\n\n> " + "1" * 40_000 + " x")
    assert time.process_time() - start < 5


def test_short_rows_under_a_wide_header_do_not_multiply_a_replys_size():
    text = "|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "b\n" * 1000
    html = markdown_html(text)
    assert len(html) < 2 * len(text) and html.count("b\n") == 1000
    assert markdown_html("|a|b|c|\n|-|-|-|\n|1|\n").count("<td>") == 3
