"""From the text that another system wrote to its answer."""

from modelzoo.nn.answers import Answer, Outcome
from modelzoo.systems.tidy import is_only_reasoning


def written(text: str, *, cut_off: bool, opening: str = "") -> Answer:
    """`opening` is the end of the prompt, since some chat templates open the model's thought themselves."""
    _, tag, thought = opening.partition("<think>")
    only_reasoning = is_only_reasoning(tag + thought + text)
    if cut_off and (only_reasoning or not text.strip()):
        reason = "The model used every token before it began its reply. Start a run with a higher max_tokens."
        return Answer(text, Outcome.FAILED, reason)
    if only_reasoning:
        return Answer(text, Outcome.FAILED, "The model wrote nothing but reasoning.")
    return Answer(text, Outcome.CUT_OFF if cut_off else Outcome.ANSWERED)
