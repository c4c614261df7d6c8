"""Files that wait between an upload and the page that uses them."""

import json
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from evaluation.importing.batch import Batch
from groundhog_common.errors import InputError
from groundhog_common.files import File

KEPT_SECONDS = 24 * 3600


def root() -> Path:
    return settings.HOME / "uploads"


def keep(batch: Batch, **choices: Any) -> str:
    for old in root().glob("*"):
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            discard(old.name)
    folder = root() / secrets.token_hex(12)
    folder.mkdir(parents=True)
    for number, file in enumerate(batch.files):
        (folder / str(number)).write_bytes(file.data)
    facts = {"names": [file.name for file in batch.files], "places": [file.place for file in batch.files]}
    (folder / "about.json").write_text(json.dumps(facts | {"left_out": batch.left_out, "choices": choices}))
    return folder.name


def about(token: str) -> dict[str, Any]:
    """The files' `names`, and the `choices`. `token` has passed a slug converter, so it cannot leave the folder."""
    return json.loads(read(token, "about.json"))


def fetch(token: str) -> Batch:
    found = about(token)
    # An upload that waits during an upgrade has only names.
    named = zip(found["names"], found.get("places", found["names"]), strict=True)
    files = [File(name, read(token, str(number)), place) for number, (name, place) in enumerate(named)]
    return Batch(files, found.get("left_out", []))


def read(token: str, name: str) -> bytes:
    try:
        return (root() / token / name).read_bytes()
    except OSError as error:
        raise InputError("This upload has been used or is more than a day old. Upload the file again.") from error


def keep_form(token: str, values: Mapping[str, str]) -> None:
    """What has been typed so far, for when the page is opened again."""
    partial = root() / token / secrets.token_hex(8)  # two requests may write at once
    with suppress(FileNotFoundError):
        partial.write_text(json.dumps(values))
        partial.replace(partial.with_name("form.json"))


def kept_form(token: str) -> dict[str, str]:
    try:
        return json.loads(read(token, "form.json"))
    except InputError:
        return {}


def discard(token: str) -> None:
    shutil.rmtree(root() / token, ignore_errors=True)
