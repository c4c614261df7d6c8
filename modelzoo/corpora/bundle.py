"""A folder or a zip, seen alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from groundhog_web.core.errors import InputError
from groundhog_web.core.files import check_size, json_records, json_stream, open_zip


@dataclass(frozen=True)
class Bundle:
    sizes: dict[PurePosixPath, int]
    open: Callable[[PurePosixPath], Any]

    @property
    def members(self) -> list[PurePosixPath]:
        """Without the hidden twins that macOS adds to archives."""
        return sorted(member for member in self.sizes if not member.name.startswith("."))

    def json_object(self, member: PurePosixPath) -> dict[str, Any]:
        check_size(member.name, self.sizes[member])
        with self.open(member) as stream:
            for _, record in json_records(member.name, json_stream(stream)):
                return record
        raise InputError(f"{member.name} is empty.")


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    if path.is_dir():
        files = {PurePosixPath(file.relative_to(path).as_posix()): file for file in path.rglob("*") if file.is_file()}
        yield Bundle({name: file.stat().st_size for name, file in files.items()}, lambda name: files[name].open("rb"))
    else:
        with open_zip(path.name, path) as archive:
            entries = {PurePosixPath(info.filename): info for info in archive.infolist() if not info.is_dir()}
            yield Bundle({name: info.file_size for name, info in entries.items()}, lambda n: archive.open(entries[n]))
