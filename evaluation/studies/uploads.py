"""Files that wait between an upload and the page that uses them."""

import json
import secrets
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings

from groundhog_common.errors import InputError
from groundhog_common.files import File

KEPT_SECONDS = 24 * 3600


def root() -> Path:
    return settings.HOME / "uploads"


def keep(files: Sequence[File], **choices: Any) -> str:
    for old in root().glob("*"):
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            discard(old.name)
    folder = root() / secrets.token_hex(12)
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        (folder / str(number)).write_bytes(file.data)
    (folder / "about.json").write_text(json.dumps({"names": [file.name for file in files], "choices": choices}))
    return folder.name


def fetch(token: str) -> tuple[list[File], dict[str, Any]]:
    """`token` has passed a slug converter, so it cannot leave the folder."""
    try:
        about = json.loads((root() / token / "about.json").read_text())
        files = [File(name, (root() / token / str(n)).read_bytes()) for n, name in enumerate(about["names"])]
    except OSError as error:
        raise InputError("This upload has been used or is more than a day old. Upload the file again.") from error
    return files, about["choices"]


def discard(token: str) -> None:
    shutil.rmtree(root() / token, ignore_errors=True)
