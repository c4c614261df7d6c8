"""Answers to any rubric, sent as a page would send them."""

import re

from evaluation.models import Assignment
from evaluation.questions.answers import form_values

EVERY_TYPE = {
    "questions": [
        {"type": "preference", "name": "Preference", "options": "graded"},
        {"type": "preference", "name": "1", "options": "both-bad"},
        {"type": "scale", "name": "Tone", "first": -2, "last": 2, "not_applicable": True},
        {"type": "slider", "name": "Wit"},
        {"type": "choice", "name": "Act", "options": ["Asks", "Tells"]},
        {"type": "ticks", "name": "Faults", "options": ["Rude", "Wrong"], "not_applicable": True},
        {"type": "text", "name": "Reason", "about": "both", "required": True},
    ]
}
EVERY_ANSWER = {
    "preference": 2,
    "1": "both-bad",
    "tone": [-2, None],
    "wit": [0, 100],
    "act": ["Asks", "Tells"],
    "faults": [["Rude", "Wrong"], []],
    "reason": "Schöner",
}


def hidden_fields(rater):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', rater.html))


def on_screen(rater):
    return Assignment.objects.get(rater=rater.row, number=hidden_fields(rater)["number"])


def answer(rater, answers, **fields):
    """`answers` go by system, as they are stored."""
    shown = on_screen(rater)
    return rater.send(hidden_fields(rater) | form_values(answers, shown.study.rubric, shown.layout) | fields)
