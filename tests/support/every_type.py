"""A rubric with every type of question, and outputs that are whole conversations."""

import json

from tests.support.studies import MARKER, SYSTEMS

# Several names are also those of a form's own properties, or of the page's ids.
EACH_OUTPUT = [
    {"type": "scale", "name": "Length", "first": 1, "labels": ["Very bad", "Bad", "Neutral", "Good", "Very good"]},
    {"type": "scale", "name": "Elements", "first": 1, "last": 10, "labels": ["Dull", "Gripping"]},
    {"type": "scale", "name": "Id", "first": -2, "last": 2, "not_applicable": True},
    {"type": "slider", "name": "Action", "labels": ["Never", "Always"], "not_applicable": True},
    {"type": "ticks", "name": "Save", "options": ["Rude", "Off topic", "Repeats itself"]},
    {"type": "choice", "name": "Status", "options": ["Question", "Statement", "Joke"]},
    {"type": "text", "name": "Constructor"},
    {"type": "text", "name": "Matches", "required": True},
]
ONE_OUTPUT = {"outputs": 1, "instructions": "Judge **only** the marked speaker.", "questions": EACH_OUTPUT}
TWO_OUTPUTS = {
    "questions": [
        {"type": "preference", "name": "Kinder", "text": "Who is kinder?", "options": "both-bad"},
        *EACH_OUTPUT,
        {"type": "preference", "name": "Wiser", "text": "Who is wiser?", "options": "graded"},
        {"type": "preference", "name": "Funnier", "options": "forced"},
        {"type": "text", "name": "Reason", "about": "both", "required": True},
    ]
}


def conversations(items=3, turns=4):
    rows = []
    for number in range(items):
        for system, word in zip(SYSTEMS, (MARKER, "horse"), strict=True):
            said = [("user", f"Question {number}?"), ("assistant", f"A **{word}**, {number}.")] * (turns // 2)
            turns_said = [{"speaker": speaker, "text": text} for speaker, text in said]
            rows.append({"id": number, "system": system, "conversation": turns_said})
    return "".join(json.dumps(row) + "\n" for row in rows)
