"""A user's file, as text or as an archive."""

import codecs
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

from bs4 import UnicodeDammit

from groundhog_common import limits
from groundhog_common.errors import InputError

WESTERN = "cp1252"
# No Western word has three accented letters or four such signs in a row, or the marks of misread UTF-8.
NOT_WESTERN = re.compile(r"[^\W\x00-\x7f]{3}|[^\x00-\x7f\xa0—–…•]{4}|[ÃÂ][\xa0-\xbf]|â€")
WORD = re.compile(r"[A-Za-z0-9\x80-\U0010ffff]+")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # a refusal says it better


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    place: str = ""  # its path, where its folders are known

    @classmethod
    def read(cls, path: Path) -> "File":
        try:
            check_size(path.name, path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.place or self.name)

    @property
    def is_zip(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    def decoded(self, otherwise: str = WESTERN) -> "Text":
        """`otherwise` is the encoding of a file that is not Unicode."""
        found = UnicodeDammit(self.data or b" ", user_encodings=["utf-8", otherwise])
        return Text(
            self.data, codecs.lookup(found.original_encoding or "utf-8").name, found.contains_replacement_characters
        )

    def text(self) -> str:
        text = self.decoded()
        if not text.is_unicode and not text.is_western:
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        return text.open().read()


@dataclass(frozen=True)
class Text:
    """Held as bytes, since one emoji would make a string four times their size."""

    data: bytes
    encoding: str
    is_damaged: bool

    def open(self, newline: str | None = "") -> TextIO:
        stream = io.BytesIO(self.data)
        byte_order_mark = "\ufeff".encode(self.encoding, "ignore")
        if self.data.startswith(byte_order_mark):
            stream.seek(len(byte_order_mark))
        return io.TextIOWrapper(stream, self.encoding, "replace", newline)

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf") and not self.is_damaged

    @property
    def is_western(self) -> bool:
        return self.encoding == WESTERN and not NOT_WESTERN.search(" ".join(self.words_beyond_ascii(200)))

    def words_beyond_ascii(self, most: int) -> list[str]:
        """The words that show whether the encoding is right."""
        words = (word[0] for line in self.open() if not line.isascii() for word in WORD.finditer(line))
        return list(dict.fromkeys(islice((word[:30] for word in words if not word.isascii()), most)))


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {limits.FILE_BYTES // limits.MB} MB.")


def check_unpacked(name: str, size: int) -> None:
    if size > limits.EXPANDED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {limits.EXPANDED_BYTES // limits.MB} MB.")


def is_hidden(path: PurePosixPath) -> bool:
    """The folder that was chosen may itself be a hidden one."""
    return any(part.startswith(".") for part in (path.name, *path.parts[1:]))


@contextmanager
def open_zip(name: str, source: Path | bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            check_unpacked(name, sum(member.file_size for member in archive.infolist()))
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is a damaged or encrypted archive ({error}).") from error


def folded(key: str) -> str:
    """A column or key name, whatever its case and spacing."""
    return re.sub(r"[\s_-]+", "_", key.strip().casefold())


def folded_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {folded(key): value for key, value in record.items()}
