"""What a chat endpoint's response says of one prompt."""

import re
from typing import Any

from modelzoo.systems.answers import Answer, Outcome, written

FILTERED = re.compile(r"content[_ ](?:filter|policy|management)|usage polic|moderation|flagged", re.IGNORECASE)
# Errors that one prompt can cause. Any other is the server's or the key's, and would be the same for the next prompt.
PROMPT_ERRORS = (400, 413, 422, 500, 504)


def read_completion(body: Any) -> Answer:
    """Raises LookupError, TypeError or AttributeError where the body is no chat completion."""
    if body.get("error") and not body.get("choices"):
        return from_error("The endpoint reported an error", body["error"])
    choice = body["choices"][0]
    message, ending = choice.get("message") or {}, choice.get("finish_reason")
    if ending == "error":
        return from_error("The endpoint reported an error", choice.get("error") or "no cause given")
    if refusal := message.get("refusal"):
        return Answer(outcome=Outcome.REFUSED, reason=f"The model said: {refusal}")
    if ending == "content_filter":
        return Answer(outcome=Outcome.REFUSED, reason="The provider's filter stopped the reply.")
    text = choice["message"].get("content")
    if not isinstance(text, str | None):
        raise TypeError("The content is not text.")
    if ending != "length" and (text is None or (not text and ending in ("tool_calls", "function_call"))):
        return Answer(outcome=Outcome.FAILED, reason=f"The answer had no text (finish_reason: {ending}).")
    return written(text or "", cut_off=ending == "length")


def from_error(lead: str, error: object) -> Answer:
    said = error.get("message", error) if isinstance(error, dict) else error
    outcome = Outcome.REFUSED if FILTERED.search(str(error)) else Outcome.FAILED
    return Answer(outcome=outcome, reason=f"{lead}: {said}")
