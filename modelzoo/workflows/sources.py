"""Where a pretrained model comes from: a hub name or a folder."""

import re
from pathlib import Path

from django.conf import settings

from groundhog_common.errors import InputError

HUB_NAME = re.compile(r"(?:\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


def from_command(text: str) -> str:
    """Whoever has a shell may name any folder."""
    path = Path(text).expanduser()
    return str(path.resolve()) if text and path.is_dir() else from_web(text)


def from_web(text: str) -> str:
    """A form may name a folder only inside the home's `pretrained` folder."""
    text = text.strip()
    if text == settings.BASE_MODEL:
        return str(Path(text).resolve()) if Path(text).is_dir() else text
    if not HUB_NAME.fullmatch(text):
        raise InputError(
            f"{text!r} is not a model's name on the Hugging Face hub, such as facebook/bart-base, nor the name of "
            "a folder in `pretrained` in GroundHog's home."
        )
    return text


def located(source: str) -> str:
    """A name is stored as it was given and looked up when it is used, so a home can move."""
    folder = settings.HOME / "pretrained" / source
    return str(folder) if folder.is_dir() else source
