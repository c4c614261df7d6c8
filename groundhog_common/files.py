"""A user's file, as text or as an archive."""

import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import charset_normalizer

from groundhog_common import limits
from groundhog_common.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
GARBLED = 0.2  # charset_normalizer's own default, which other code pages read as Windows-1252 exceed


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @classmethod
    def read(cls, path: Path) -> "File":
        try:
            check_size(path.name, path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def is_zip(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    def text(self) -> str:
        # With a threshold, valid UTF-8 that quotes garbled text would be ruled out.
        matches = charset_normalizer.from_bytes(
            self.data, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
        )
        match = min(matches, key=lambda found: found.encoding == "cp1252", default=None)  # valid Unicode wins
        if match is None or (match.encoding == "cp1252" and match.chaos >= GARBLED):
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        return str(match)


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {limits.FILE_BYTES // limits.MB} MB.")


@contextmanager
def open_zip(name: str, source: Path | bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.EXPANDED_BYTES:
                raise InputError(f"{name} unpacks to more than the limit of {limits.EXPANDED_BYTES // limits.MB} MB.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is a damaged or encrypted archive ({error}).") from error


def folded(key: str) -> str:
    """A column or key name, whatever its case and spacing."""
    return re.sub(r"[\s_-]+", "_", key.strip().casefold())


def folded_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {folded(key): value for key, value in record.items()}
