"""The rubrics that come with GroundHog. Each is a rubric file in this folder."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from evaluation.questions.rubric import Rubric, read_rubric
from groundhog_common.errors import InputError

DEFAULT = "groundhog"
PRESETS = {
    DEFAULT: "Two replies: three scales for each, and a preference",
    "preference": "Two replies: a preference alone",
    "graded": "Two replies: a graded preference, and a reason",
    "arena": "Two replies: a preference, with a tie and “both bad”",
    "mt-bench": "Two replies or conversations, with a reference answer: a preference",
    "acute-eval": "Two conversations: a forced choice, and a reason",
    "usr": "One reply, with a fact: six scales",
    "fed-turn": "One reply: nine scales",
    "fed-dialogue": "One conversation: eleven scales",
    "direct-assessment": "One reply or conversation: sliders from 0 to 100",
}
TITLES = {
    DEFAULT: "GroundHog",
    "preference": "Preference",
    "graded": "Graded",
    "arena": "Arena",
    "mt-bench": "MT-Bench",
    "acute-eval": "ACUTE-Eval",
    "usr": "USR",
    "fed-turn": "FED turn",
    "fed-dialogue": "FED dialogue",
    "direct-assessment": "Direct assessment",
}
OWN_WORDS = "Presets follow the published designs in our own words. To repeat a study, paste its exact wording."


@cache
def preset(name: str) -> Rubric:
    if name not in PRESETS:
        raise InputError(f"There is no preset named {name!r}. Use one of {', '.join(PRESETS)}.")
    return read_rubric(json.loads((Path(__file__).parent / f"{name}.json").read_text(encoding="utf-8")))


def default_rubric() -> dict[str, Any]:
    return preset(DEFAULT).as_dict()
