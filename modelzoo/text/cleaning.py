"""Takes images, emoji and stray markup out of text that a model will read."""

import re

import emoji

# Bounded repeats keep the time linear in the length of the text.
IMAGE = re.compile(
    r"!\[[^\[\]]{0,300}\]\([^()\s]{0,2000}\)|https?://\S{1,2000}?\.(?:png|jpe?g|gifv?|webp)\b\S*", re.IGNORECASE
)
LINK = re.compile(r"\[([^\[\]]{0,300})\]\((?:https?://|/)(?:[^()\s]|\([^()\s]{0,100}\)){0,2000}\)")
EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|~~)(?=[^\s*])([^*~\n]{1,500}?)(?<=\S)\1(?![\w*])")
LINE_MARKUP = re.compile(r"^(?:#{1,6} |>+ ?)", re.MULTILINE)


def clean(text: str) -> str:
    text = EMPHASIS.sub(r"\2", LINK.sub(r"\1", IMAGE.sub(" ", LINE_MARKUP.sub("", text))))
    if not text.isascii():
        text = emoji.replace_emoji(text, " ").replace("\u200b", "")
    return " ".join(text.split())
