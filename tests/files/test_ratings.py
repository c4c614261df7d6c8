import math

import pytest

from evaluation.importing.ratings import read_ratings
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
    assert [(scale.key, scale.span) for scale in design.scales] == [("fluency", 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dialogue,rater,winner\n1,r,x\n", "no column system_a, system_b"),
        (HEADER + "1,r,x,y,left,1,1\n", "line 2: `winner` is 'left'; it must be 'x', 'y' or 'equal'"),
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
