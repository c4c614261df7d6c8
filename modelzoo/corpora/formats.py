"""The formats that are read, and the sources that have them."""

from enum import Enum
from typing import NamedTuple

from groundhog_common.errors import InputError


class Format(Enum):
    JSONL = "Dialogue JSONL"
    MESSAGES = "chat messages or ShareGPT"
    TOPICAL_CHAT = "Topical-Chat"
    UNITS = "Molweni or STAC"
    DAILY_DIALOG = "DailyDialog"
    PERSONA_CHAT = "PersonaChat"
    CMU_DOG = "CMU DoG"
    CONVOKIT = "ConvoKit"
    REDDIT = "Reddit dumps or API listings"
    AUTHORS = "the GroundHog authors' records"


FORMATS_READ = f"These formats are read: {', '.join(kind.value for kind in Format)}."


class Source(NamedTuple):
    file: str  # tells apart two files of the same name
    format: Format


class UnknownFormat(InputError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} {FORMATS_READ}")
