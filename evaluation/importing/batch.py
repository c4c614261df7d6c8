"""The files that a user gives, out of their folders, zips and packing."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from evaluation.importing.tables.read import FORMATS, JSON_SUFFIXES
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import File, check_size, open_zip
from groundhog_common.packing import DAMAGE, UNPACK
from groundhog_common.text import counted, listed, storable

# By a file's start, since a browser may unpack it and keep its name.
PACKINGS = {rb"\x1f\x8b": ".gz", rb"\x28\xb5\x2f\xfd": ".zst", rb"BZh\d1AY&SY": ".bz2"}
TABLES = {".csv", ".tsv", ".xlsx", ".parquet", *JSON_SUFFIXES}
NO_DATA = {
    *(".md", ".rst", ".log", ".py", ".ipynb", ".sh", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".html", ".xml"),
    *(".png", ".jpg", ".svg", ".pdf", ".zip", ".tar", ".pt", ".bin", ".safetensors", ".pkl", ".npy", ".metadata"),
}
NO_DATA_NAMES = {"readme", "license", "licence", "notice", "requirements"}
MOST_FILES = 500


@dataclass
class Batch:
    files: list[File] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @classmethod
    def at(cls, paths: Iterable[Path]) -> "Batch":
        batch = cls()
        # Not `resolve`, since a link's own name may be the system's.
        by_place = {PurePosixPath(storable(Path(os.path.abspath(path)).as_posix())): path for path in paths}  # noqa: PTH100
        for place, path in by_place.items():
            if path.is_dir():
                inside = (file for file in path.rglob("*") if file.is_file())
                readers = {PurePosixPath(file.relative_to(path).as_posix()): partial(bytes_at, file) for file in inside}
                batch.add_folder(place, readers)
            else:
                batch.add(place, bytes_at(path))
        return batch.named()

    @classmethod
    def of(cls, files: Iterable[File], folder: Iterable[File] = ()) -> "Batch":
        """The paths of `folder` start with its name."""
        batch = cls()
        for file in files:
            batch.add(file.path, file.data)
        if readers := {file.path: partial(bytes, file.data) for file in folder}:
            batch.add_folder(PurePosixPath(), readers)
        return batch.named()

    def add(self, path: PurePosixPath, data: bytes) -> None:
        file = File(path.name, unpacked(path.name, data), str(without_packing(path)))
        if file.is_zip and path.suffix.lower() != ".xlsx":
            with open_zip(file.name, file.data) as archive:
                if "[Content_Types].xml" not in archive.namelist():  # which a workbook has
                    members = [member for member in archive.infolist() if not member.is_dir()]
                    readers = {PurePosixPath(one.filename.lstrip("/")): partial(archive.read, one) for one in members}
                    return self.add_folder(path.with_suffix(""), readers)
        return self.keep(file)

    def add_folder(self, folder: PurePosixPath, readers: Mapping[PurePosixPath, Callable[[], bytes]]) -> None:
        visible = sorted(path for path in readers if not any(part.startswith((".", "~$")) for part in path.parts))
        wanted, name = data_files(visible), folder.name or "The folder"
        if not wanted:
            raise InputError(f"{name} has no file of data: {FORMATS}.")
        if len(wanted) > MOST_FILES:
            raise InputError(f"{name} has {len(wanted):,} files of data; the limit is {MOST_FILES}.")
        for path in wanted:
            place = PurePosixPath(storable(str(folder / path)))
            self.keep(File(place.name, unpacked(place.name, readers[path]()), str(without_packing(place))))
        if others := [storable(str(path)) for path in visible if path not in wanted]:
            self.left_out.append(f"{name}: left out {counted(len(others), 'other file')} ({listed(others)}).")

    def keep(self, file: File) -> None:
        check_size(file.name, len(file.data))
        self.files.append(file)
        if sum(len(file.data) for file in self.files) > limits.EXPANDED_BYTES:
            raise InputError(f"The files are larger than the limit of {limits.EXPANDED_BYTES // limits.MB} MB in all.")

    def named(self) -> "Batch":
        """Files of one name get as many of their folders as tell them apart, or else a number."""
        files, seen = [], Counter[str]()
        for file in self.files:
            folders = file.path.parent.parts
            rivals = {other.path.parent.parts for other in self.files if other.name == file.name} - {folders}
            depth = next((n for n in range(1, len(folders)) if all(r[-n:] != folders[-n:] for r in rivals)), 0)
            name = str(PurePosixPath(*folders[-depth:], file.name)) if rivals else file.name
            seen[name] += 1
            files.append(replace(file, name=name if seen[name] == 1 else f"{name} ({seen[name]})"))
        return Batch(files, self.left_out)


def bytes_at(path: Path) -> bytes:
    return File.read(path).data


def data_files(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    """Text files may have any ending, so they count only in a folder that has no table."""
    plain = {path: without_packing(path) for path in paths}
    tables = [path for path in paths if plain[path].suffix.lower() in TABLES]
    return tables or [
        path
        for path in paths
        if plain[path].suffix.lower() not in NO_DATA and plain[path].stem.lower() not in NO_DATA_NAMES
    ]


def without_packing(path: PurePosixPath) -> PurePosixPath:
    return path.with_suffix("") if path.suffix.lower() in UNPACK else path


def unpacked(name: str, data: bytes) -> bytes:
    packing = next((suffix for start, suffix in PACKINGS.items() if re.match(start, data)), None)
    if packing is None:
        return data
    plain = io.BytesIO()
    try:
        with UNPACK[packing](io.BytesIO(data)) as stream:
            while block := stream.read(limits.MB):
                plain.write(block)
                check_size(f"{name}, unpacked,", plain.tell())
    except DAMAGE as error:
        raise InputError(f"{name} is damaged or cut short ({error}).") from error
    return plain.getvalue()
