"""What a system gave for one target."""

from dataclasses import dataclass
from enum import StrEnum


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
