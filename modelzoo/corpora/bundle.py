"""A file, a folder or a zip, seen alike."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import check_size, is_hidden, open_zip
from groundhog_common.packing import DAMAGE, UNPACK
from groundhog_common.records import json_records, json_stream


@dataclass(frozen=True)
class Bundle:
    sizes: dict[PurePosixPath, int]
    open: Callable[[PurePosixPath], Any]
    single: bool = False

    @property
    def members(self) -> list[PurePosixPath]:
        """Without hidden folders, or the hidden twins that macOS adds to archives."""
        return sorted(member for member in self.sizes if self.single or not is_hidden(member))

    @contextmanager
    def unpacked(self, member: PurePosixPath) -> Iterator[io.BufferedReader]:
        try:
            with self.open(member) as stream:
                yield io.BufferedReader(UNPACK.get(member.suffix.lower(), lambda plain: plain)(stream))
        except DAMAGE as error:
            raise InputError(f"{member.name} cannot be read, or is damaged or cut short ({error}).") from error

    def records(self, member: PurePosixPath) -> Iterator[tuple[str, dict[str, Any]]]:
        with self.unpacked(member) as stream:
            yield from json_records(member.name, json_stream(stream))

    def lines(self, member: PurePosixPath) -> Iterator[tuple[str, str]]:
        """Those that are not blank, each with its place for messages."""
        with self.unpacked(member) as stream:
            text, number = json_stream(stream), 0
            try:
                while line := text.readline(limits.FILE_BYTES + 1):
                    number += 1
                    check_size(f"{member.name}, line {number}", len(line))
                    if line.strip():
                        yield f"{member.name}, line {number}", line.strip("\n\ufeff")
            except UnicodeError as error:
                raise InputError(f"{member.name} is not UTF-8 text. Save it as UTF-8.") from error

    def json_object(self, member: PurePosixPath) -> dict[str, Any]:
        for _, record in self.records(member):
            return record
        raise InputError(f"{member.name} is empty.")


@contextmanager
def open_bundle(path: Path, beside: Sequence[Path] = ()) -> Iterator[Bundle]:
    """The files in `beside` are seen as if they lay in one folder with the file at `path`."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.is_file() and (path.suffix == ".zip" or zipfile.is_zipfile(path)):
        with open_zip(path.name, path) as archive:
            entries = {PurePosixPath(info.filename): info for info in archive.infolist() if not info.is_dir()}
            yield Bundle({name: info.file_size for name, info in entries.items()}, lambda n: archive.open(entries[n]))
        return
    # A folder's own name is kept, since it may be that of a split.
    path = path.absolute()
    found = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    files = {PurePosixPath(file.relative_to(path.parent).as_posix()): file for file in found}
    files |= {PurePosixPath(file.name): file for file in beside}
    sizes = {name: file.stat().st_size for name, file in files.items()}
    yield Bundle(sizes, lambda name: files[name].open("rb"), single=not (beside or path.is_dir()))
