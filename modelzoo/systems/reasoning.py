"""Decodes a hub model's output so that its reasoning stays marked as such."""

import re
from typing import Any

# How models mark it, in the order of replacing. All that follows knows reasoning by <think>.
MARKS = {
    "<think>": "<think>",
    "</think>": "</think>",
    "[THINK]": "<think>",
    "[/THINK]": "</think>",
    "<|START_THINKING|>": "<think>",
    "<|END_THINKING|>": "</think>",
    "<|channel>thought": "<think>",
    "<channel|>": "</think>",
    "<|channel|>analysis<|message|>": "<think>",
    "<|end|><|start|>assistant<|channel|>final<|message|>": "</think>",
    "<|channel|>final<|message|>": "",
}
LIKE_A_MARK = re.compile(r"[<\[].*(?:think|thought|reason).*[>\]]", re.IGNORECASE)
LIKE_AN_END = re.compile(r"/|end|stop|close", re.IGNORECASE)


def decode_marking_reasoning(tokenizer: Any, tokens: list[int]) -> str:
    """The marks can be special tokens. Dropping them with the rest would turn the reasoning into the reply."""
    special = {number: token.content for number, token in tokenizer.added_tokens_decoder.items() if token.special}
    known = {text for text in special.values() if any(text in mark for mark in MARKS)}
    others = (text for text in special.values() if text not in known and LIKE_A_MARK.fullmatch(text))
    marks = MARKS | {text: "</think>" if LIKE_AN_END.search(text) else "<think>" for text in others}
    marking = {number: text for number, text in special.items() if text in known or text in marks}
    text = tokenizer.decode([token for token in tokens if token in marking or token not in special])
    for mark, usual in marks.items():
        text = text.replace(mark, usual)
    for leftover in set(marking.values()) - set(MARKS.values()):
        text = text.replace(leftover, "")
    return text
