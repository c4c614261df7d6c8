"""What a column's name suggests. A name alone never decides against its values."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from evaluation.importing.families import families_of
from groundhog_common.files import folded

REPLY_WORDS = {
    *("response", "reply", "output", "completion", "generation", "prediction", "answer", "hypothesis", "candidate"),
    *("responses", "replies", "outputs", "completions", "generations", "predictions", "answers", "candidates"),
    *("pred", "preds", "predict", "predicted", "generated", "gen", "hyp", "resp"),
}
# With only these beside it, a word for a reply names no system: model_output, but not gpt_output.
FILLERS = {
    *("model", "system", "sys", "llm", "bot", "assistant", "ai", "text", "content", "raw", "final", "actual"),
    *("message", "utterance", "decoded", "standard", "ground", "best"),
}
GOLD_WORDS = {"reference", "references", "ref", "refs", "gold", "golden", "target", "targets", "tgt", "truth", "gt"}
GOLD_WORDS |= {"trg", "groundtruth", "expected", "ideal"}
CONTEXT_WORDS = {
    *("source", "src", "query", "utterance", "utterances", "dialog", "dialogue", "history", "conversation", "post"),
    *("message", "question", "prompt", "instruction", "input", "context", "user", "request", "problem"),
    *("article", "passage", "paragraph"),
}
PEOPLE_WORDS = {"annotator", "annotators", "rater", "raters", "worker", "judge", "reviewer", "evaluator", "author"}
PEOPLE_WORDS |= {"user", "username", "email", "ip", "participant", "assignment"}
MEASURE_WORDS = {
    *("id", "ids", "uid", "uuid", "index", "idx", "hash", "seed", "order", "position", "version", "url", "path"),
    *("length", "len", "tokens", "token", "words", "chars", "characters", "count", "num", "size", "temperature"),
    *("time", "seconds", "ms", "latency", "duration", "date", "timestamp", "tstamp", "price", "cost"),
    *("bleu", "rouge", "meteor", "chrf", "bertscore", "comet", "ppl", "perplexity", "loss", "logprob", "logprobs"),
    *("ter", "wer", "nist", "lepor", "cider", "bleurt", "moverscore", "zscore"),
}
# These say something about an item or a reply, and are none themselves.
ABOUT_WORDS = {
    *MEASURE_WORDS,
    *PEOPLE_WORDS - {"user"},
    *("score", "scores", "rating", "ratings", "grade", "label", "labels", "metric", "accuracy", "correct", "rank"),
    *("winner", "preference", "preferred", "vote", "votes", "verdict", "judgment", "judgement", "annotation", "flag"),
    *("better", "worse"),
    *("review", "feedback", "critique", "rationale", "explanation", "reason", "reasoning", "justification"),
    *("analysis", "evaluation", "eval", "assessment", "comment", "comments", "note", "notes", "remarks", "thinking"),
    *("category", "topic", "subject", "domain", "task", "type", "kind", "split", "subset", "dataset", "tag", "tags"),
    *("difficulty", "level", "language", "lang", "genre", "intent", "emotion", "sentiment", "persona", "scenario"),
    *("situation", "description", "background", "criteria", "rubric", "hint", "evidence"),
    *("status", "error", "template", "metadata", "info", "options", "choices", "solution", "cluster"),
    *("contexts", "retrieved", "documents", "docs", "relevancy", "relevance", "precision", "recall", "faithfulness"),
    *(
        "why",
        "bemerkung",
        "kommentar",
        "commentaire",
        "comentario",
        "комментарий",
        "备注",
        "评分",
        "标准答案",
        "参考答案",
    ),
}
SYSTEM_WORDS = {
    *REPLY_WORDS,
    *("baseline", "base", "ours", "our", "mine", "my", "theirs", "model", "system", "sys", "bot", "agent", "llm"),
    *("human", "old", "new", "original", "proposed", "control", "tuned", "finetuned", "ft", "sft", "dpo", "rlhf"),
    *("lora", "rag", "retrieval", "random", "greedy", "beam", "small", "large", "chosen", "rejected", "run"),
    *("checkpoint", "ckpt", "bart", "groundhog", "transformer", "lstm", "left", "right", "vanilla", "ablation"),
    *("zero", "few", "shot", "cot"),
}
SIDES = (("a", "b"), ("1", "2"), ("0", "1"), ("left", "right"), ("first", "second"), ("x", "y"), ("chosen", "rejected"))
SWAP_WORDS = ("swap", "swapped", "flip", "flipped", "reverse", "reversed", "shuffled", "order", "position")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Of `modelA_output2`: model, a, output, 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=Id$)|(?<=[\u3040-\u9fff])(?=[A-Za-z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def last_name(column: str) -> str:
    """Of a path: `content`, of `choices.0.content`, and `resps`, of `resps.0`."""
    return next((step for step in reversed(column.split(".")) if not step.removeprefix("-").isdecimal()), column)


def has_word(name: str, words: Collection[str]) -> bool:
    return any(word in words for word in words_of(name))


def is_plain_reply(name: str) -> bool:
    """Like `response` or `model_output`, which could be any system's."""
    return has_word(name, REPLY_WORDS) and all(word in REPLY_WORDS or word in FILLERS for word in words_of(name))


def is_gold(name: str) -> bool:
    words = words_of(name)
    if has_word(name, GOLD_WORDS) or (has_word(name, ("true", "correct")) and has_word(name, REPLY_WORDS)):
        beside = GOLD_WORDS | REPLY_WORDS | FILLERS | {"true", "correct"}
        return all(word in beside or word.isdecimal() for word in words) and not has_word(name, ("model", "system"))
    return False


def is_like_a_model(name: str) -> bool:
    """Like tern-7b or claude."""
    words = words_of(name)
    return bool(families_of(name)) or (any(map(str.isdecimal, words)) and any(map(str.isalpha, words)))


def is_like_a_system(name: str) -> bool:
    """Like a model, `baseline`, `B` or `method_b`."""
    words = words_of(name)
    has_letter = bool(words) and len(words[-1]) == 1
    return has_letter or has_word(name, SYSTEM_WORDS) or is_like_a_model(name)


def is_plain_words(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d_][^\W\d_A-Z]+(?:[ _][^\W\d_][^\W\d_A-Z]*)*", name))


def by_sides(columns: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Each two columns that differ only in a mark of the side, by the rest of their last name."""
    by_words = {words_of(column): column for column in columns}
    found: dict[str, tuple[str, str]] = {}
    for words, column in by_words.items():
        for place, word in enumerate(words):
            for first, second in SIDES:
                if word == first and (other := by_words.get((*words[:place], second, *words[place + 1 :]))):
                    stem = "_".join(word for word in words_of(last_name(column)) if word != first)
                    found.setdefault(folded(stem), (column, other))
    return found


def is_about(column: str) -> bool:
    """Like `bleu`, `annotator1` or `gpt_review`."""
    return has_word(column, ABOUT_WORDS) or column.endswith("?")


def is_a_variant(name: str) -> bool:
    """Like `temperature_0.7`: a system by its setting, though `temperature` alone would be about one."""
    return is_like_a_model(name) and not has_word(name, ABOUT_WORDS - {"temperature", "seed", "version", "size"})


def is_like_a_context(name: str) -> bool:
    """Like `source` or `user_text`, but not `with_context`, which may be a system."""
    beside = CONTEXT_WORDS | {
        "text",
        "content",
        "original",
        "full",
        "previous",
        "last",
        "chat",
        "raw",
        "said",
        "turn",
        "s",
    }
    return has_word(name, CONTEXT_WORDS) and all(word in beside for word in words_of(name))


def with_further_sides(both: tuple[str, str], columns: Iterable[str]) -> list[str]:
    """With model_c and model_d, for model_a and model_b."""
    by_words, found = {words_of(column): column for column in columns}, list(both)
    first, last = map(words_of, both)
    place = next(place for place, word in enumerate(first) if word != last[place])
    while len(last[place]) == 1:
        last = (*last[:place], chr(ord(last[place]) + 1), *last[place + 1 :])
        if last not in by_words:
            break
        found.append(by_words[last])
    return found
