"""A prompt in a model's chat template, as the messages that it was made from."""

import re

START = r"(?:\s|<s>|<bos>|<\|begin_of_text\|>|<\|startoftext\|>|<｜begin▁of▁sentence｜>)*+"
ROLE = "system|user|assistant|model"
HEADER = re.compile(
    rf"<\|im_start\|>({ROLE})\n?|<\|start_header_id\|>({ROLE})<\|end_header_id\|>|<start_of_turn>({ROLE})\n?"
    rf"|<\|({ROLE})\|>|<｜(User|Assistant)｜>|\[(/?INST)\]"
)
TEMPLATED = re.compile(START + f"(?:{HEADER.pattern})")
BARE_HEADER = re.compile(r"^(system|user|assistant)$", re.MULTILINE)
END = re.compile(r"<\|(?:im_end|eot_id|end|endoftext)\|>|<end_of_turn>|</s>(?:\s*<s>)?|<｜end▁of▁sentence｜>")
LLAMA_PROMPT = re.compile(r"<<SYS>>(.*?)<</SYS>>(.*)", re.DOTALL)
EMPTY_THOUGHT = re.compile(r"(?:<think>\s*(?:</think>)?)?")
SPELLINGS = {"INST": "user", "/INST": "assistant", "model": "assistant"}


def is_bare(text: str) -> bool:
    """As LLaMA-Factory saves it, without the special tokens."""
    return text.startswith(("system\n", "user\n")) and text.rstrip().endswith("\nassistant")


def messages_in(text: str) -> list[dict[str, str]] | None:
    """None if the text is in no template. The header that only asks for the reply is no message."""
    pattern = HEADER if TEMPLATED.match(text) else BARE_HEADER if is_bare(text) else None
    if pattern is None:
        return None
    headers, messages = list(pattern.finditer(text)), []
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=True):
        name, content = next(filter(None, header.groups())), text[header.end() : end].strip()
        if closing := [found for found in END.finditer(content) if found.end() == len(content)]:
            content = content[: closing[0].start()].strip()
        if prompted := LLAMA_PROMPT.match(content):
            messages.append({"role": "system", "content": prompted[1].strip()})
            content = prompted[2].strip()
        messages.append({"role": SPELLINGS.get(name, name.lower()), "content": content})
    if messages[-1]["role"] == "assistant" and EMPTY_THOUGHT.fullmatch(messages[-1]["content"]):
        messages.pop()
    return messages
