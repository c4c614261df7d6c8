"""What a system gave for one target."""

from dataclasses import dataclass
from enum import StrEnum

from modelzoo.systems.tidy import is_only_reasoning


class Outcome(StrEnum):
    ANSWERED = "answered"
    CUT_OFF = "cut_off"  # by the length limit
    REFUSED = "refused"  # by the model, or by its provider's filter
    FAILED = "failed"


# These say nothing of how well a system replies, so scores and studies leave them out.
MISSING = (Outcome.REFUSED, Outcome.FAILED)


@dataclass(frozen=True)
class Answer:
    text: str = ""
    outcome: Outcome = Outcome.ANSWERED
    reason: str = ""  # why it is missing
    is_error: bool = False  # an endpoint sent an error in place of a completion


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
