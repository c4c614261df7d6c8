"""The public data of published designs, reshaped into outputs files."""

import json

from tests.support.needs import data

MT_BENCH_SYSTEMS = ("gpt-4o", "llama-2-chat13b")


def read_lines(name):
    return [json.loads(line) for line in data(f"designs/{name}").read_text(encoding="utf-8").split("\n") if line]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def turns_by_question(name):
    return {row["question_id"]: row["choices"][0]["turns"] for row in read_lines(f"mt_bench/{name}.jsonl")}


def mt_bench():
    """A row for each question, turn and system. In the second turn, each system has its own first answer."""
    references, rows = turns_by_question("reference_answer/gpt-4"), []
    for system in MT_BENCH_SYSTEMS:
        answers = turns_by_question(f"model_answer/{system}")
        for question in read_lines("mt_bench/question.jsonl"):
            number, messages = question["question_id"], []
            for turn, (asked, answer) in enumerate(zip(question["turns"], answers[number], strict=True)):
                messages = [*messages, {"role": "user", "content": asked}]
                row = {"id": f"{number}-{turn + 1}", "dialogue": number, "system": system, "messages": messages}
                rows.append(row | {"response": answer, "reference": references.get(number, ["", ""])[turn]})
                messages = [*messages, {"role": "assistant", "content": answer}]
    return as_lines(rows)


def acute_eval():
    rows = []
    for number, pairing in enumerate(read_lines("acute_pairings.jsonl")):
        for system, log in zip(pairing["speakers_to_eval"], pairing["dialogue_dicts"], strict=True):
            turns = [{"speaker": turn["id"], "text": turn["text"]} for turn in log["dialogue"]]
            rows.append({"id": number, "system": system, "conversation": turns})
    return as_lines(rows)


def fed(level):
    records = json.loads(data("designs/fed_data.json").read_text(encoding="utf-8"))
    return [record for record in records if ("response" in record) == (level == "turn")]


def fed_turns():
    return as_lines(
        {"id": number, "system": record["system"], "context": record["context"], "response": record["response"]}
        for number, record in enumerate(fed("turn"))
    )


def fed_dialogues():
    return as_lines(
        {"id": number, "system": record["system"], "conversation": record["context"]}
        for number, record in enumerate(fed("dialogue"))
    )
