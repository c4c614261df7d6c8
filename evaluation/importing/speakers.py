"""What the labels of speakers mean."""

from collections import Counter
from collections.abc import Sequence

MACHINES = {"assistant", "bot", "chatbot", "model", "gpt", "ai", "agent"}
PEOPLE = {"user", "human"}
PROMPT = "System prompt"  # where a file leaves no doubt. Elsewhere "System" may be the machine itself, as in FED
PROMPTERS = {"system", "developer", PROMPT.casefold()}
OTHER_ROLES = {"System", "Tool", PROMPT}


def may_be_prompt(speaker: str) -> bool:
    return speaker.casefold() in PROMPTERS


def machines_among(speakers: Sequence[str]) -> list[str]:
    """The one that speaks most comes first."""
    turns = Counter(speaker for speaker in speakers if speaker.casefold() in MACHINES)
    return sorted(turns, key=lambda speaker: (-turns[speaker], speaker.casefold() != "assistant"))


def system_talks(speakers: Sequence[str]) -> bool:
    """Whether "System" answers someone, with no other machine there to do so."""
    folded = [speaker.casefold() for speaker in speakers]
    opening = next((place for place, speaker in enumerate(folded) if speaker not in PROMPTERS), len(folded))
    return "system" in folded[opening:] and not machines_among(speakers)


def chat_speakers(labels: Sequence[str], judged: str = "") -> set[str]:
    """Those of a text's labels that are speakers, if it is a user's chat with a machine. Otherwise none.

    Such a chat has no third person, but its turns have lines such as "Subject:" and "Step 1:".
    """
    if not any(label.casefold() in PEOPLE for label in labels):
        return set()
    machine = judged or next(iter(machines_among(labels)), "")
    user = next((label for label in labels if label != machine and label.casefold() in PEOPLE), "")
    return {labels[0], user, machine, *OTHER_ROLES} if user and machine else set()
