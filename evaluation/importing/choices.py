"""What a user says about how files are to be read, whether by an option, in the preview or through the API."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.text import listed


class Option(NamedTuple):
    shape: str
    help: str
    field: str  # in the API


OPTIONS = {
    "column": Option("[FILE:]NAME=ROLE", "a column's role; NAME may be a path, such as choices.0.text", "columns"),
    "encoding": Option("[FILE:]NAME", "of files that are not Unicode, such as cp1254", "encoding"),
    "header": Option("[FILE:]LINE", "the line or row that has the header; 0 if there is none", "header"),
    "part": Option("[FILE:]NAME", "the sheet, list or kind of rows to read, where a file has several", "part"),
    "skip": Option("FILE", "leaves out a file of a folder or zip", "skip"),
    "winner": Option("VALUE=MEANING", "what a winner's value means: a, b, left, right, equal or skip", "winner"),
    "rater-case": Option("ignore|keep", "whether Kim and kim are one rater, or two", "rater_case"),
}
FOR_OUTPUTS = ("column", "encoding", "header", "part", "skip")
FOR_RATINGS = ("column", "encoding", "header", "part", "winner", "rater-case")
FOR_JUDGES = ("column", "encoding", "header", "part", "winner")
NAMED = ("column", "winner")


class Setting(NamedTuple):
    option: str
    value: str = ""
    name: str = ""  # the column, or the winner's value
    file: str = ""  # by default, every file

    def __str__(self) -> str:
        said = f"{self.name}={self.value}" if self.name else self.value
        argument = ":".join(filter(None, (self.file, said)))
        return f"--{self.option}{'=' if argument.startswith('-') else ' '}{shlex.quote(argument)}"


@dataclass(frozen=True)
class Choices:
    settings: tuple[Setting, ...] = ()
    # There a choice changes one column, not the list of replies, and may outlive its column when the header changes.
    from_preview: bool = False

    def value(self, option: str, file: str = "") -> str:
        return self.by_name(option, file).get("", "")

    def by_name(self, option: str, file: str = "") -> dict[str, str]:
        """What is said of one file comes before what is said of all."""
        matching = [one for one in self.settings if one.option == option and one.file in ("", file)]
        return {one.name: one.value for one in sorted(matching, key=lambda one: bool(one.file))}

    def skips(self, file: str) -> bool:
        return any(one.option == "skip" and one.file == file for one in self.settings)


def parse_choices(given: Mapping[str, Sequence[str]], files: Sequence[File]) -> Choices:
    """`given` has each option's arguments."""
    settings = []
    for option, arguments in given.items():
        for argument in arguments:
            if option != "skip":
                settings += parse_setting(option, argument, files)
            elif skipped := files_called(argument, files):
                settings += [Setting(option, file=name) for name in skipped]
            else:
                raise InputError(f"There is no file {argument!r} to skip, only {listed([f.name for f in files], 10)}.")
    return Choices(tuple(settings))


def parse_setting(option: str, argument: str, files: Sequence[File]) -> list[Setting]:
    names, rest = [""], argument
    # A file's name and a column's may both have a colon.
    for place in (place for place, character in enumerate(argument) if character == ":"):
        if found := files_called(argument[:place], files):
            names, rest = found, argument[place + 1 :]
            break
    name, _, value = rest.rpartition("=") if option in NAMED else ("", "", rest)
    if not value.strip() or (option in NAMED and not name.strip()):
        raise InputError(f"--{option} takes {OPTIONS[option].shape}, not {argument!r}.")
    return [Setting(option, value.strip(), name.strip(), file) for file in names]


def files_called(called: str, files: Sequence[File]) -> list[str]:
    """By the name that messages give, or else by the end of a path, a name without its ending, or a folder."""
    if any(file.name == called for file in files):
        return [called]
    called = called.removeprefix("./").rstrip("/")

    def fits(file: File) -> bool:
        return f"/{called}/" in f"/{file.path.parent / file.name.rpartition('/')[2]}/" or called == file.path.stem

    return [file.name for file in files if called and fits(file)]
