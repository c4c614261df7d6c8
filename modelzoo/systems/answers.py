"""What a system gave for one target."""

from dataclasses import dataclass
from enum import StrEnum

from modelzoo.systems.tidy import still_thinking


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


def written(text: str, *, cut_off: bool, opening: str = "") -> Answer:
    """`opening` is the end of the prompt, since some chat templates open the model's thought themselves."""
    thinking = still_thinking(opening + text)
    if cut_off and (thinking or not text.rpartition("</think>")[2].strip()):
        reason = "The model used every token before it began its reply. Start a run with a higher max_tokens."
        return Answer(text, Outcome.FAILED, reason)
    if thinking:
        return Answer(text, Outcome.FAILED, "The model stopped inside its reasoning, before it began its reply.")
    return Answer(text, Outcome.CUT_OFF if cut_off else Outcome.ANSWERED)
