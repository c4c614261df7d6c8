import matplotlib
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from evaluation.export import figure_process
from evaluation.stats.analysis import analyze
from evaluation.stats.design import PLAIN_PREFERENCE, Design, Measure
from evaluation.stats.records import A, B, Rating

LONG = "a-very-long-name-for-a-model-{}-with-the-same-start-and-the-same-end"


@pytest.fixture(autouse=True)
def no_installed_fonts(monkeypatch):
    bundled = [font for font in fontManager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", bundled)


def results_of(*names):
    pairs = [(a, b) for a in names for b in names if a < b]
    ratings = [Rating(f"d{n}", "r", a, b, A if n else B, (1, 2)) for a, b in pairs for n in range(3)]
    return analyze(ratings, Design((PLAIN_PREFERENCE, Measure("flow", "流畅", "scale", 1, 1))))


def drawn(monkeypatch, results, name, form):
    """The names of the figure's rows, and its file."""
    saved, save = [], Figure.savefig
    with monkeypatch.context() as patch:
        patch.setattr(Figure, "savefig", lambda figure, *a, **k: (saved.append(figure), save(figure, *a, **k)))
        file = figure_process.render(results, name, form)
    return [label.get_text() for label in saved[0].axes[0].get_yticklabels()], file


@pytest.mark.parametrize(
    ("name", "form"), [("preference", "svg"), ("ranking", "pdf"), ("differences", "pdf"), ("scores", "svg")]
)
def test_names_without_a_font_or_too_long_stay_distinguishable(monkeypatch, name, form):
    # The first two sound the same.
    results = results_of("通义", "同意", "मॉडल", LONG.format(1), LONG.format(2))
    rows, file = drawn(monkeypatch, results, name, form)
    assert len(set(rows)) == len(rows) >= 5
    assert b"LastResort" not in file  # matplotlib's font of boxes
    assert any("TongYi" in row for row in rows)


def test_any_installed_font_that_has_the_script_is_used(monkeypatch, tmp_path):
    builder, glyphs = FontBuilder(1000), [".notdef", "one", "two"]
    builder.setupGlyphOrder(glyphs)
    builder.setupCharacterMap({ord("क"): "one", ord("ख"): "two"})
    builder.setupGlyf({glyph: TTGlyphPen(None).glyph() for glyph in glyphs})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Made Up", "styleName": "Regular", "psName": "MadeUp"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "font.ttf")
    fontManager.addfont(tmp_path / "font.ttf")
    rows, file = drawn(monkeypatch, results_of("क", "ख"), "preference", "svg")
    assert rows == ["क", "ख"]
    assert b"MadeUp" in file and b"LastResort" not in file


def test_a_right_to_left_name_does_not_swap_first_and_second(monkeypatch):
    rows, file = drawn(monkeypatch, results_of("אלף", "בית", "גימל"), "differences", "svg")
    assert rows[0] == "\u200eאלף\u200e − \u200eבית\u200e"  # without the marks, the whole row runs from the right
    assert b"LastResort" not in file
