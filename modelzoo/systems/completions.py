"""What a chat endpoint's response says of one prompt."""

from typing import Any

from modelzoo.nn.answers import Answer, Outcome
from modelzoo.systems.answers import written

# Only codes count, since a message may quote the prompt, or be about the account.
FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt", "data_inspection_failed")
REFUSED_ENDINGS = ("content_filter", "refusal", "safety")
CUT_OFF_ENDINGS = ("length", "max_tokens")


def read_completion(body: Any) -> Answer:
    """Raises LookupError, TypeError or AttributeError where the body is no chat completion."""
    if body.get("error") and not body.get("choices"):
        return from_error("The endpoint reported an error", body["error"])
    choice = body["choices"][0]
    message, ending = choice.get("message") or {}, str(choice.get("finish_reason")).lower()
    if ending == "error":
        return from_error("The endpoint reported an error", choice.get("error") or "no cause given")
    if refusal := message.get("refusal"):
        return Answer(outcome=Outcome.REFUSED, reason=f"The model said: {refusal}")
    if ending in REFUSED_ENDINGS:
        return Answer(outcome=Outcome.REFUSED, reason="The model or its provider's filter stopped the reply.")
    text, cut_off = choice["message"].get("content"), ending in CUT_OFF_ENDINGS
    if not isinstance(text, str | None):
        raise TypeError("The content is not text.")
    if not cut_off and (text is None or (not text and ending in ("tool_calls", "function_call"))):
        return Answer(outcome=Outcome.FAILED, reason=f"The answer had no text (finish_reason: {ending}).")
    reasoned_apart = message.get("reasoning_content") or message.get("reasoning")
    return written(text or "", cut_off=cut_off, opening="<think></think>" if reasoned_apart else "")


def from_error(lead: str, error: object) -> Answer:
    said = error.get("message", error) if isinstance(error, dict) else error
    outcome = Outcome.REFUSED if is_filters(error) else Outcome.FAILED
    return Answer(outcome=outcome, reason=f"{lead}: {said}", is_error=True)


def is_filters(error: object) -> bool:
    """OpenRouter's code is only the status, so its moderation is known by the input that it names."""
    if not isinstance(error, dict):
        return False
    details = error.get("metadata")
    return error.get("code") in FILTER_CODES or (isinstance(details, dict) and "flagged_input" in details)
