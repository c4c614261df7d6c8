"""Takes out what generation left around a reply: reasoning, control tokens and the speaker's label."""

import re

# Code may speak of any token, so patterns match it first, in this group, and leave it alone.
CODE = r"(?P<code>```[\w+#-]*\n.*?```|`[^`\n]+`)"
THOUGHT = re.compile(rf"{CODE}|(?P<opens><think(?:ing)?>)|(?P<closes></think(?:ing)?>|<\|channel\|>final)", re.DOTALL)
TOKEN = "|".join(
    [r"</?s>", r"<(?:pad|eos|bos|EOS|(?:start|end)_of_turn)>", r"<[|｜][\w▁]{1,40}[|｜]>", r"\[(?:/?INST|EOS)\]"]
)
ROLE_HEADER = r"(?:<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>)(?:assistant|model)\b"
TOKENS = re.compile(rf"{CODE}|(?:(?:{ROLE_HEADER}|{TOKEN})(?P<space>\s*))+", re.DOTALL)
# Such as "Assistant:", "### Response:", "**Assistant:**" and "Bob's reply (Positive):".
LABEL = re.compile(
    r"(?:#+ )?(?P<bold>\*\*)?(?P<name>[^:：*\n]{1,100}?)(?:'s reply)?(?: \([\w, ]{1,40}\))?"
    r"(?(bold)(?:\*\*[:：]|[:：]\*\*)|[:：])"
)
LABELS = ("Assistant", "AI", "Bot", "Chatbot", "Reply", "Response")
SENTENCE_ENDS = (*".!?。！？\n", ". ", "! ", "? ")


def trimmed(text: str) -> str:
    """Without outer spacing; the indent of code is kept."""
    lines = text.rstrip().split("\n")
    first, *rest = lines[next((place for place, line in enumerate(lines) if line.strip()), 0) :]
    code = first.startswith(("\t", "    ")) or (rest and rest[0].startswith((" ", "\t")))
    return "\n".join([first if code else first.lstrip(), *rest])


def without_leftovers(text: str, speaker: str = "") -> str:
    return without_label(trimmed(without_tokens(without_thoughts(text))), (*LABELS, speaker))


def without_thoughts(text: str) -> str:
    kept, kept_up_to, opened_at = "", 0, None
    for tag in THOUGHT.finditer(text):
        if tag["opens"] and opened_at is None:
            opened_at = tag.start()
        elif tag["closes"] and (opened_at is not None or not kept_up_to):
            # With no opening tag, the chat template opened the thought before the reply began.
            kept += text[kept_up_to : opened_at or 0]
            kept_up_to, opened_at = tag.end(), None
    cut_off_while_thinking = opened_at is not None and not without_tokens(text[:opened_at]).strip()
    return "" if cut_off_while_thinking else kept + text[kept_up_to:]


def without_tokens(text: str) -> str:
    """A token inside a sentence is a word of that sentence, as in "add <eos> to the list", and stays."""
    text = trimmed(text)
    start = len(text) - len(text.lstrip())

    def replacement(tokens: re.Match[str]) -> str:
        if tokens["code"]:
            return tokens[0]
        if tokens.start() == start or tokens.end() == len(text):
            return ""
        before = text[tokens.start() - 1]
        stuck_to_a_word = before.isalnum() and tokens[0].strip() not in ("<s>", "</s>")  # which HTML has too
        if stuck_to_a_word or "\n" in tokens[0] or text.endswith(SENTENCE_ENDS, 0, tokens.start()):
            return "" if before.isspace() else tokens["space"] or " "
        return tokens[0]

    return TOKENS.sub(replacement, text)


def without_label(text: str, labels: tuple[str, ...]) -> str:
    """A label that comes again on a later line belongs to a script that the reply has written, and stays."""
    label = LABEL.match(text)
    if not label or label["name"].casefold() not in map(str.casefold, labels) or f"\n{label[0]}" in text:
        return text
    return trimmed(text[label.end() :])
