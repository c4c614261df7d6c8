"""Which `Name:` at the start of a line is a speaker, and which is part of the text."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from evaluation.importing.speakers import MACHINES, PEOPLE, PROMPTERS
from groundhog_common.turns import Turn

# The first line may be indented. A later one that is indented by more than a stray space belongs to its turn.
LABEL = re.compile(
    r"(?:\A\s*|^[ \xa0]?)((?:[^\W\d]|\d+[^\W\d]|@)[\w.'’/-]{0,59}(?:[ \xa0][\w.'’/#()-]{1,30}){0,5})"
    r"(?:[ \xa0]?:(?:[ \t\xa0\u202f]|$)|：[ \u3000]?)",
    re.MULTILINE,
)
ROLES = {*MACHINES - {"model"}, *PEOPLE, *PROMPTERS, "speaker", "person", "customer", "representative", "用户", "助手"}
PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "la", "le", "of", "the", "van", "von"}
# What forms, letters and prompts call their fields.
FIELDS = {
    *("address", "age", "amount", "answer", "article", "author", "background", "category", "cc", "choices", "city"),
    *("claim", "color", "colour", "company", "content", "context", "cost", "country", "date", "day", "deadline"),
    *("description", "details", "document", "email", "english", "event", "evidence", "example", "explanation"),
    *("fact", "format", "french", "from", "genre", "german", "goal", "headline", "hint", "hypothesis", "ingredients"),
    *("input", "instruction", "instructions", "item", "keywords", "label", "language", "length", "location", "name"),
    *("note", "option", "options", "output", "paragraph", "passage", "phone", "place", "premise", "price", "problem"),
    *("product", "q", "quantity", "query", "question", "rating", "reason", "response", "result", "review", "role"),
    *("sentence", "sentiment", "size", "solution", "source", "spanish", "status", "step", "style", "subject"),
    *("summary", "target", "task", "text", "thought", "time", "title", "to", "tone", "topic", "total", "translation"),
    *("type", "venue", "weight", "what", "when", "where", "who", "why", "word", "words", "year"),
    *("pros", "cons", "symptoms", "diagnosis", "frage", "antwort", "chinese", "italian", "portuguese", "russian"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    *("问题", "答案", "标题", "时间", "地点", "注意", "例如", "输入", "输出"),
}
REMEMBERED = 4096  # labels; a file has the same few in every row
SENTENCE, ASKS = re.compile(r".*[.?!。？！]"), re.compile(r"[?!？！]")


def speaker_labels(text: str, *, is_prompt: bool = False) -> list[re.Match[str]]:
    """Those of a text that starts with a speaker and has a further one. Any other text has none.

    In a prompt, unlike in a thread, unknown labels are speakers only if they take turns, or talk in sentences.
    """
    if (":" not in text and "：" not in text) or not LABEL.match(text):
        return []
    labels = list(LABEL.finditer(text))
    counts = Counter([label[1] for label in labels])
    speakers = [label for label in labels if names_a_speaker(label[1], recurs=counts[label[1]] > 1)]
    if len(speakers) < 2 or speakers[0] is not labels[0]:
        return []
    names = {label[1] for label in speakers}
    if any(map(is_role, names)):
        return speakers
    if len(speakers) <= sum(is_field(label[1]) for label in labels):  # a form, with a few fields that are not listed
        return []
    if not is_prompt or 1 < len(names) < len(speakers):
        return speakers
    texts = [turn.text.strip() for turn in cut_at(text, speakers)]
    is_spoken = all(SENTENCE.fullmatch(one) for one in texts) and any(ASKS.search(one) for one in texts)
    return speakers if is_spoken and len(names) > 1 else []


def words_in(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", label.casefold())


@lru_cache(maxsize=REMEMBERED)
def is_role(label: str) -> bool:
    """Such as User, Speaker 2 or Customer service agent."""
    words = [word for word in words_in(label) if len(word) > 1]
    return bool(words) and words[-1] in ROLES and (len(words) <= 3 and words[0] not in ("as", "dear", "for", "to"))


@lru_cache(maxsize=REMEMBERED)
def is_field(label: str) -> bool:
    """Such as Step 1 or Due date, but not Ann Price."""
    words = words_in(label)
    return not words or words[0] in FIELDS or (words[-1] in FIELDS and not label.split()[-1][0].isupper())


@lru_cache(maxsize=REMEMBERED)
def names_a_speaker(label: str, *, recurs: bool) -> bool:
    if is_role(label):
        return True
    if is_field(label):
        return False
    spelled = label.split()
    if len(spelled) <= 2:
        return len(label) <= 12 or not re.fullmatch(r"[\u3040-\u9fff]+", label)  # no spaces mark a sentence there
    # "Here is what I found:" is no name.
    return recurs or all(not word[0].islower() or word in PARTICLES for word in spelled)


def cut_at(text: str, labels: Sequence[re.Match[str]]) -> list[Turn]:
    """A line that starts with any other label is part of a turn."""
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return [
        Turn(sys.intern(label[1].replace("\xa0", " ")), text[label.end() : end].strip("\n"))
        for label, end in zip(labels, ends, strict=True)
    ]
