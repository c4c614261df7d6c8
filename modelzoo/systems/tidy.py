"""For the metrics, generated and true replies are trimmed alike, so that form costs no system a point."""

import re

from groundhog_common.text import storable
from modelzoo.dialogue import Example
from modelzoo.nn.markers import MARKERS
from modelzoo.text.cleaning import clean

# Some chat templates open the thought themselves. An opening tag further on is only a word of the reply.
THINKING = re.compile(r"\A(?:\s*<think>.*?|(?:(?!<think>).)*?)</think>", re.DOTALL)
LEFTOVERS = re.compile("|".join([r"</?s>|<pad>|<unk>|<eos>|<\|\w+\|>|<end_of_turn>", *map(re.escape, MARKERS)]))
MARKER_RUN = re.compile(f"(?:(?:{'|'.join(map(re.escape, MARKERS))}) ?)+")
QUOTED = re.compile(r'\A["“]([^"“”]*)["”]\Z')


def is_only_reasoning(text: str) -> bool:
    if thought := THINKING.match(text):
        return not text[thought.end() :].strip()
    return text.lstrip().startswith("<think>")


def without_markers(reply: str) -> str:
    """A trained model cannot choose a marker's token, but it can spell one."""
    return MARKER_RUN.sub("", reply).strip()


def tidy(reply: str, speaker: str = "") -> str:
    text = clean(LEFTOVERS.sub(" ", THINKING.sub("", storable(reply))))
    names = "|".join(filter(None, ["Assistant", "User", "Reply", "Response", re.escape(clean(speaker))]))
    text = re.sub(rf"\A(?:{names})(?:'s reply)?(?: \([\w, ]{{1,40}}\))?: ", "", text, flags=re.IGNORECASE)
    return QUOTED.sub(r"\1", text).strip()


def tidy_target(example: Example) -> str:
    return tidy(example.target.text, example.target.speaker)
