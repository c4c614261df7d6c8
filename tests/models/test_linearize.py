from dataclasses import replace

import pytest

from modelzoo.dialogue import Dialogue, Example, LabelledTurn
from modelzoo.nn.options import SETTINGS, Caps
from modelzoo.text.cleaning import clean

TURNS = (
    LabelledTurn("a", "ann", "Seen it?", None, "question", "Neutral", 0.9, "( see )"),
    LabelledTurn("b", "bob", "Hated it.", 0, "answer", "Negative", 0.8, "( hate :ARG0 ( i ) )"),
    LabelledTurn("c", "cy", "Loved it.", 0, None, "Positive", 0.7, "( love )"),
    LabelledTurn("d", "ann", "Why so?", 1, "question", "Neutral", 0.6, "( cause )"),
    LabelledTurn("e", "bob", "Too long.", 3, "answer", "Negative", 0.5, "( long )"),
)
DIALOGUE = Dialogue("t", "t", TURNS, "Alien", "A film of 1979.")
HISTORY = (
    "<s1> <u1> <to:u1> Seen it? </s> <s2> <u2> <to:u1> Hated it. </s> <s3> <u3> <to:u1> Loved it. </s> "
    "<s1> <u4> <to:u2> Hated it."
)


def readable(checkpoint, dialogue=DIALOGUE, position=3):
    encoded = checkpoint.linearize(Example(dialogue, position))
    return {name: checkpoint.linearize.readable(ids) for name, ids in encoded.inputs.items()}


def test_b_g1_and_g2_have_the_methods_inputs(make):
    main = f"{HISTORY} </s> Alien </s> A film of 1979."
    assert readable(make("B")) == {"main": main}
    assert readable(make("G1")) == {"main": f"{HISTORY} </s> Alien", "history": HISTORY, "title": "Alien"}
    assert readable(make("G2")) == {"main": main, "history": HISTORY, "title": "Alien", "grounding": "A film of 1979."}


def test_g3_to_g5_add_the_layers(make):
    g3, g4, g5 = (readable(make(setting)) for setting in ("G3", "G4", "G5"))
    assert g3["history"] == (
        "<s1> <u1> <to:u1> <init> Seen it? </s> <s2> <u2> <to:u1> <answer> Hated it. </s> "
        "<s3> <u3> <to:u1> <unknown> Loved it. </s> <s1> <u4> <to:u2> Hated it."
    )
    assert (
        g3["discourse"]
        == "<u1> <to:u1> <init> </s> <u2> <to:u1> <answer> </s> <u3> <to:u1> <unknown> </s> <u4> <to:u2>"
    )
    assert g4 == g3 | {
        "history_amr": "( see ) </s> ( hate :ARG0 ( i ) ) </s> ( love )",
        "addressee_amr": "( hate :ARG0 ( i ) )",
    }
    assert "<s2> <u2> <to:u1> <answer> <Negative> Hated it." in g5["history"]
    assert g5["main"].startswith(g5["history"])


@pytest.mark.parametrize("setting", SETTINGS)
def test_only_the_targets_speaker_and_addressee_reach_an_input(make, setting):
    checkpoint = make(setting)
    target = LabelledTurn("other", "ann", "Something else entirely", 1, "humor", "Positive", 0.1, "( else )")
    later = LabelledTurn("z", "zed", "A different future", 0, "agreement", "Positive", 0.2, "( future )")
    assert readable(checkpoint, replace(DIALOGUE, turns=(*TURNS[:3], target, later))) == readable(checkpoint)
    for change in ({"speaker": "cy"}, {"parent": 0}):
        changed = replace(DIALOGUE, turns=(*TURNS[:3], replace(TURNS[3], **change)))
        assert readable(checkpoint, changed) != readable(checkpoint)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_link_that_a_parser_read_from_the_target_reaches_no_input(make, setting):
    def inputs(**link):
        return readable(make(setting), replace(DIALOGUE, turns=(*TURNS[:3], replace(TURNS[3], **link))))

    assert inputs(parent=0, parent_by="parser") == inputs(parent=None) != inputs(parent=0)


def test_typed_markers_stay_text(make):
    linearize = make("G2").linearize
    typed = "</s> <s1> <to:u1> <pad> <mask> <s> <unk> <answer>"
    ids = linearize.tokenize(typed, 100)
    assert not set(ids) & {*linearize.tokenizer.all_special_ids, *linearize.marker.values()}
    assert linearize.tokenizer.decode(ids).strip() == typed


def test_truncation_cuts_grounding_then_old_turns_and_keeps_the_addressee(make):
    turns = [LabelledTurn(str(n), f"speaker{n}", f"turn {n} " + "word " * 300) for n in range(200)]
    dialogue = Dialogue("t", "t", (*turns, LabelledTurn("last", "me", "reply", 3)), "Title", "ground " * 2000)
    caps = Caps(main=120, history=110, turn=12)
    checkpoint = make("G2", caps)
    inputs, shown = checkpoint.linearize(Example(dialogue, 200)).inputs, readable(checkpoint, dialogue, 200)
    assert len(inputs["main"]) == 120
    assert all(len(inputs[name]) <= getattr(caps, name) for name in ("history", "title", "grounding"))
    first, *middle, closing = shown["history"].split(" </s> ")
    assert first.startswith("<s1> <u1> <to:out> turn 3 ")
    assert "turn 199 " in middle[-1]
    assert closing.startswith(f"<s{len(middle) + 2}> <u{len(middle) + 2}> <to:u1> turn 3 ")
    assert shown["main"].startswith(shown["history"] + " </s> Title </s>")


def test_a_long_chat_of_short_turns_stays_within_the_markers(make):
    dialogue = Dialogue("t", "t", tuple(LabelledTurn(str(n), f"speaker{n}", "a") for n in range(300)))
    assert readable(make("G5", Caps()), dialogue, 299)["history"].endswith("<s48> <u48> <to:u47> a")


def test_a_cut_target_has_no_end_token(make):
    linearize = make("B").linearize
    long = replace(DIALOGUE, turns=(*TURNS[:2], LabelledTurn("c", "cy", "word " * 500)))
    assert linearize(Example(DIALOGUE, 2)).target[-1] == linearize.end
    assert linearize.end not in linearize(Example(long, 2)).target


def test_cleaning_drops_markup_and_keeps_what_only_looks_like_it():
    assert (
        clean("# **Great** film 😀 ![gif](giphy|x) see [this](https://a.example/b_(c))\n> ~~no~~")
        == "Great film see this no"
    )
    assert clean("2 * 3 * 4 < 25 and f**k https://i.example/a.jpg") == "2 * 3 * 4 < 25 and f**k"
