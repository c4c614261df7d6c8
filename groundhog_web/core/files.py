"""From a user's file to text and JSON records."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer

from groundhog_web.core import limits
from groundhog_web.core.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Numbers stay as they were written, so the ids 7, 7.0 and 1e5 keep their spelling. NaN is pandas' null.
JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
BETWEEN_RECORDS = re.compile(r"[\s\ufeff]*")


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
        match = charset_normalizer.from_bytes(self.data, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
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


def json_stream(stream: io.BufferedReader) -> TextIO:
    """JSON is Unicode by definition, so a file of any size can be decoded as it is read."""
    return io.TextIOWrapper(stream, encoding=json.detect_encoding(stream.peek(4)[:4]))


def json_records(name: str, stream: TextIO) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of JSONL text or of a JSON list, with its place for messages."""
    for line, value in json_values(name, stream):
        if isinstance(value, list):
            places = [(f"{name}, record {number}", record) for number, record in enumerate(value, 1)]
        else:
            places = [(f"{name}, line {line}", value)]
        for where, record in places:
            if not isinstance(record, dict):
                raise InputError(f"{where}: expected a JSON object.")
            yield where, record


def json_values(name: str, stream: TextIO) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. JSONL is read a line at a time; indented JSON is read whole."""
    line = 1
    try:
        while text := stream.readline(limits.FILE_BYTES + 1):
            if text.strip() and text.strip()[0] + text.rstrip()[-1] not in ("{}", "[]"):
                text += stream.read(limits.FILE_BYTES)
            check_size(f"{name}: the JSON value on line {line}", len(text))
            yield from values_in(name, text, line)
            line += text.count("\n")
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text, at or after line {line}. Save it as UTF-8.") from error


def values_in(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    position = counted_to = 0
    line = first_line
    while (gap := BETWEEN_RECORDS.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted_to, gap.end())
        counted_to = gap.end()
        try:
            value, position = JSON.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            at = first_line + text.count("\n", 0, min(error.pos, len(text.rstrip())))
            start = "" if at == line else f", in the record that starts on line {line}"
            raise InputError(f"{name}, line {at}: not valid JSON ({error.msg}{start}).") from error
        except RecursionError as error:
            raise InputError(f"{name}, line {line}: the JSON is nested too deeply.") from error
        yield line, value


def folded(key: str) -> str:
    """A column or key name, whatever its case and spacing."""
    return re.sub(r"[\s_-]+", "_", key.strip().casefold())


def folded_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {folded(key): value for key, value in record.items()}
