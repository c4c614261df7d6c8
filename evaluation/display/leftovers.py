"""Takes out what generation left around a reply: reasoning, control tokens and the speaker's label."""

import re

# Code may speak of any token, and <s> is also HTML for struck-out words. Patterns match these first, and keep them.
QUOTED = r"(?P<quoted>```[\w+#-]*\n.*?```|`[^`\n]+`|(?<=[\w:] )<s>[^<\n]+</s>)"
TOKEN = "|".join(
    [r"</?s>", r"<(?:pad|eos|bos|EOS|(?:start|end)_of_turn)>", r"<[|｜][\w▁]{1,40}[|｜]>", r"\[(?:/?INST|EOS)\]"]
)
ROLE = r"(?:assistant|model|bot|user|human)"
ROLE_HEADER = rf"(?:<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>){ROLE}\b|</?{ROLE}>:|</?(?:bot|human)>"
TOKENS = re.compile(rf"{QUOTED}|(?:(?:{ROLE_HEADER}|{TOKEN})(?P<space>\s*))+", re.DOTALL)
LEADING_THOUGHT = re.compile(
    rf"\A(?:\s|Assistant:|{ROLE_HEADER}|{TOKEN})*+<(?P<tag>think|thinking)>.*?(?:</(?P=tag)>|\Z)", re.DOTALL
)
THOUGHT = re.compile(rf"{QUOTED}|(?P<opens><think(?:ing)?>)|(?P<closes></think(?:ing)?>|<\|channel\|>final)", re.DOTALL)
# Such as "Assistant:", "### Response:", "**Assistant:**" and "Bob's reply (Positive):".
LABEL = re.compile(
    r"(?:#+ )?(?P<bold>\*\*)?(?P<name>[^:：*\n]{1,100}?)(?:'s reply)?(?: \([\w, ]{1,40}\))?"
    r"(?(bold)(?:\*\*[:：]|[:：]\*\*)|[:：])"
)
LABELS = ("Assistant", "AI", "Bot", "Chatbot", "Reply", "Response")
SENTENCE_ENDS = (*".!?。！？\n", ". ", "! ", "? ")


def trimmed(text: str) -> str:
    """Without outer spacing; the indent of code is kept."""
    if text == text.strip():
        return text
    lines = text.rstrip().split("\n")
    first, *rest = lines[next((place for place, line in enumerate(lines) if line.strip()), 0) :]
    code = first.startswith(("\t", "    ")) or (rest and rest[0].startswith((" ", "\t")))
    return "\n".join([first if code else first.lstrip(), *rest])


def without_leftovers(text: str, speaker: str = "") -> str:
    if "<" in text or "[" in text:  # every tag and token has one
        text = without_tokens(without_thoughts(text))
    return without_label(trimmed(text), (*LABELS, speaker))


def without_thoughts(text: str) -> str:
    text, leading = LEADING_THOUGHT.subn("", text)
    kept, kept_up_to, opened_at = "", 0, None
    for tag in THOUGHT.finditer(text):
        if tag["opens"] and opened_at is None and not is_a_word(tag):
            opened_at = tag.start()
        elif tag["closes"] and opened_at is not None:
            kept += text[kept_up_to:opened_at]
            kept_up_to, opened_at = tag.end(), None
        elif tag["closes"] and not (leading or kept_up_to or is_a_word(tag)):
            kept_up_to = tag.end()  # the chat template opened the thought, before the reply began
    return kept + text[kept_up_to:]


def is_a_word(tag: re.Match[str]) -> bool:
    """Whether it stands inside a sentence, as in "add <eos> to the list"."""
    text, start = tag.string, tag.start()
    at_a_break = not start or text.endswith(SENTENCE_ENDS, 0, start) or "\n" in text[start : tag.end() + 1]
    return not (at_a_break or text[start - 1].isalnum())


def without_tokens(text: str) -> str:
    text = trimmed(text)
    start = len(text) - len(text.lstrip())
    pieces, position = [], 0
    for tokens in TOKENS.finditer(text):
        at_an_end = tokens.start() == start or tokens.end() == len(text)
        if tokens["quoted"] or (not at_an_end and is_a_word(tokens)):
            continue
        before, roles = text[position : tokens.start()], re.findall(ROLE, tokens[0], re.IGNORECASE)
        if at_an_end:
            pieces.append(before)
        elif roles:
            # The reply runs on into turns that it invented. They must not read as one speaker's words.
            pieces.append(f"{before.rstrip()}\n\n{'User' if roles[-1].lower() in ('user', 'human') else 'Assistant'}: ")
        else:
            pieces.append(before if before[-1:].isspace() else before + (tokens["space"] or " "))
        position = tokens.end()
    return "".join(pieces) + text[position:]


def without_label(text: str, labels: tuple[str, ...]) -> str:
    """A label that comes again on a later line belongs to a script that the reply has written, and stays."""
    label = LABEL.match(text)
    if not label or label["name"].casefold() not in map(str.casefold, labels) or f"\n{label[0]}" in text:
        return text
    return trimmed(text[label.end() :])
