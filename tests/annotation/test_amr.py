import re
import tarfile

import penman
import pytest

from benchmarks import stand_ins
from modelzoo.annotation import amr_parser
from modelzoo.dialogue import Dialogue, LabelledTurn
from modelzoo.progress import Progress
from modelzoo.text import amr
from tests.support import needs
from tests.support.mock_server import mock_server

GRAPHS = """
(m / miss-01 :ARG0 (a / article) :ARG1 (t / trend-01 :ARG1 (a2 / and :op1 (x / deep)))) (e / exact)
"""


def test_graphs_are_cut_at_the_depth_and_follow_one_another():
    assert amr.linearize(GRAPHS) == "( miss :ARG0 ( article ) :ARG1 ( trend :ARG1 ( and ) ) ) ( exact )"
    assert amr.linearize(GRAPHS, 0) == "( miss ) ( exact )"


def test_variables_become_concepts_and_constants_stay():
    graph = '(w / want-01 :polarity - :ARG1 (g / go-02 :ARG0 p) :ARG0 (p / person :wiki "Q1" :quant 10))'
    assert amr.model_input(graph) == "( want :polarity - :ARG1 ( go :ARG0 ( person ) ) :ARG0 ( person :quant 10 ) )"
    assert amr.model_input("( want :mod ( a ) )") == "( want :mod ( a ) )"


@pytest.mark.parametrize(("name", "count"), [("little_prince", 1562), ("massive", 1685)])
def test_every_gold_graph_stays_balanced_and_within_the_depth(name, count):
    trees = list(penman.iterparse(needs.data(f"amr/{name}.txt").read_text()))
    assert len(trees) == count
    for tree in trees:
        words = amr.linearize(penman.format(tree)).split()
        depths = [words[: n + 1].count("(") - words[: n + 1].count(")") for n in range(len(words))]
        assert (max(depths) <= 3, min(depths[:-1]), depths[-1]) == (True, 1, 0)
        concepts = {re.sub(r"-\d\d+$", "", dict(edges)["/"]) for _, edges in tree.nodes()}
        assert {words[n + 1] for n, word in enumerate(words) if word == "("} <= concepts
        assert "/" not in words


def test_amrlibs_loader_on_a_downloaded_stand_in(tmp_path, monkeypatch):
    trees = [penman.parse(f"# ::snt The {who} sleeps.\n(s / sleep-01 :ARG0 (x / {who}))") for who in ("cat", "dog")]
    stand_ins.train_amr(trees * 12, tmp_path / "trained", steps=150, width=64)
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "trained", f"model_{amr_parser.RELEASE}")
    with mock_server(lambda request: (tmp_path / "model.tar.gz").read_bytes()) as server:
        monkeypatch.setattr(amr_parser, "URL", server.url)
        annotator = amr_parser.AmrAnnotator(amr_parser.default_model(tmp_path / "downloads", Progress()), "stand-in")
    turns = (
        LabelledTurn("a", "s", "The dog sleeps. The cat sleeps."),
        LabelledTurn("b", "s", "😀"),
        LabelledTurn("c", "s", "Kept.", amr="( kept )"),
    )
    (found,) = annotator.annotate([Dialogue("d", "d", turns)])
    assert [(turn.amr, turn.amr_by) for turn in found.turns] == [
        ("( sleep :ARG0 ( dog ) ) ( sleep :ARG0 ( cat ) )", "stand-in"),
        (None, "stand-in"),
        ("( kept )", None),
    ]


def test_the_download_unpacks_without_tarfiles_filter_and_stays_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.delattr(tarfile.TarFile, "extractall")  # before Python 3.11.4 it has no safe form
    with tarfile.open(tmp_path / "model.tar", "w") as archive:
        link = tarfile.TarInfo("model/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        for member in (link, *map(tarfile.TarInfo, ("model/config.json", "../outside", str(tmp_path / "absolute")))):
            archive.addfile(member)
    with tarfile.open(tmp_path / "model.tar") as archive:
        amr_parser.unpack(archive, tmp_path / "draft")
    assert {path.name for path in tmp_path.rglob("*")} == {"home", "model.tar", "draft", "model", "config.json"}
