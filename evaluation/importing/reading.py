"""How one file is understood: its rows, and the role of each column."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from evaluation.importing.choices import Choices, Setting
from evaluation.importing.doubts import Answer, Doubt
from evaluation.importing.layout_rows import chosen_part, layout_of, rows_by_layout
from evaluation.importing.layouts import Layout
from evaluation.importing.profiles import Kind, kind_of, samples_of
from evaluation.importing.tables.sheet import INDEX, Path, Sheet, is_index, values_at
from evaluation.importing.words import last_name
from groundhog_common.errors import InputError
from groundhog_common.files import folded
from groundhog_common.text import counted, listed

TAG, IGNORE = "tag", "ignore"
FOR_MANY = (TAG, IGNORE, "reply", "winner")  # a layout may give these to several columns


@dataclass(eq=False)
class Reading:
    sheet: Sheet
    layout: Layout | None = None
    roles: dict[str, str] = field(default_factory=dict)
    chosen: set[str] = field(default_factory=set)  # the columns whose role the user gave
    given: set[str] = field(default_factory=set)  # those, and the ones that the layout names
    doubts: list[Doubt] = field(default_factory=list)
    in_doubt: set[str] = field(default_factory=set)
    system: str = ""  # whose replies a file holds that does not say
    id_prefix: str = ""
    kinds: dict[str, Kind] = field(default_factory=dict)  # remembered, as is the next
    varying: dict[str, bool | None] = field(default_factory=dict)

    @property
    def path(self) -> PurePosixPath:
        return self.sheet.file_path

    def having(self, *roles: str) -> list[str]:
        return [column for column in self.sheet.paths if self.roles.get(column) in roles]

    def column(self, role: str) -> str | None:
        return next(iter(self.having(role)), None)

    def free(self) -> list[str]:
        """The columns that have no role yet, and lie inside none that has."""
        sheet, taken = self.sheet, [column for column in self.roles if column in self.sheet.paths]
        return [
            column
            for column in sheet.paths
            if column not in self.roles
            and not (sheet.is_nested(column) and any(sheet.is_inside(column, c) for c in taken))
        ]

    def named(self, names: Collection[str], *, nested: bool = False) -> list[str]:
        """The free columns with these names, in their order. If `nested`, a path goes by its last name."""
        free = [(folded(last_name(column) if nested else column), column) for column in self.free()]
        return [column for wanted in names for name, column in free if name == wanted]

    def kind(self, column: str) -> Kind:
        if column not in self.kinds:
            self.kinds[column] = kind_of(self.sheet.filled(column))
        return self.kinds[column]

    def ask(
        self,
        question: str,
        columns: Sequence[str],
        answers: Mapping[str, Mapping[str, str]],
        *,
        in_every_file: bool = False,
    ) -> None:
        """Each answer is a statement, and the roles that it gives."""
        file = "" if in_every_file else self.sheet.name
        offered = [
            Answer(statement, tuple(Setting("column", role, column, file) for column, role in roles.items()))
            for statement, roles in answers.items()
        ]
        self.doubts.append(Doubt(self.sheet.name, question, offered, samples_of(self.sheet, *columns)))
        self.in_doubt.update(columns)

    def keep_the_rest(self) -> None:
        """As tags; but not pandas' index, a list, or the long texts inside an object."""
        for column in self.free():
            kind, path = self.kind(column), self.sheet.paths[column]
            is_detail = len(path) > 1 and (kind == Kind.PROSE or any(map(is_index, path[1:])))
            is_tag = kind not in (Kind.BLANK, Kind.TALK, Kind.NESTED) and not is_detail and column != INDEX
            self.roles[column] = TAG if is_tag and path else IGNORE

    def listed_roles(self) -> dict[str, str]:
        """In the file's order, without the entries of a list that is read or ignored as a whole."""
        return {column: self.roles[column] for column in self.sheet.paths if column in self.roles}

    def description(self) -> str:
        sheet = self.sheet
        facts = [counted(len(sheet.rows), "line" if sheet.is_lines else "row"), self.layout.name if self.layout else ""]
        return ", ".join(filter(None, [*facts, sheet.part, f"the system {self.system}" if self.system else ""]))


def start_reading(sheet: Sheet, layouts: Sequence[Layout], choices: Choices, *, whole: bool = False) -> Reading:
    """With the roles that the user and the file's layout give. `whole` if conversations are to be judged."""
    sheet, layout = sheet.copy(), layout_of(sheet, layouts)
    by_layout: dict[str, str] = {}
    if layout:
        part = chosen_part(sheet, layout, choices.value("part", sheet.name), whole)
        sheet = rows_by_layout(sheet, layout, part)
        by_layout = {**layout.roles, **(part.roles if part else {})}
    reading = Reading(sheet, layout)
    for name, role in choices.by_name("column", sheet.name).items():
        if column := sheet.add_column(name):
            reading.roles[column] = role
            reading.chosen.add(column)
    for name, role in by_layout.items():
        given = {one.removeprefix("whole_") for one in reading.roles.values()}
        is_open = role in FOR_MANY or role.removeprefix("whole_") not in given
        if is_open and (column := sheet.add_column(name)):
            reading.roles.setdefault(column, role)
    reading.given = set(reading.roles)
    return reading


def one_of(columns: Iterable[str], role: str) -> dict[str, dict[str, str]]:
    """The answers for `Reading.ask`, where any one of these columns may have the role."""
    return {f"it is {column}": {column: role} for column in columns}


def unread_entries(reading: Reading, roles: Collection[str]) -> Iterator[str]:
    """Where a path takes one entry of a list that has others, such as further samples or further annotators."""
    sheet = reading.sheet
    taken: dict[tuple[str, Path], set[int | str]] = {}  # the entries, by each list's name and path
    for column in reading.having(*roles):
        path = sheet.paths[column]
        for depth in range(1, len(path)):
            if is_index(path[depth]) and int(path[depth]) >= 0:
                name = column.rsplit(".", len(path) - depth)[0]
                taken.setdefault((name, path[:depth]), set()).add(path[depth])
    for (name, start), entries in taken.items():
        lists = (one for one in values_at(sheet.rows, start) if isinstance(one, list))
        if longer := sum(len(one) > len(entries) for one in lists):
            yield f"{sheet.name}: {name} has further entries in {counted(longer, 'row')}, which are not read."


def check_one_column_each(reading: Reading, roles: Iterable[str], but: Collection[str]) -> None:
    for role in roles:
        if len(columns := reading.having(role)) > 1 and role not in but:
            raise InputError(f"{reading.sheet.name}: {columns[0]!r} and {columns[1]!r} cannot both be the {role}.")


def check_choices_were_used(readings: Sequence[Reading], choices: Choices) -> None:
    for setting in () if choices.from_preview else choices.settings:
        meant = [reading for reading in readings if setting.file in ("", reading.sheet.name)]
        sheets = [reading.sheet for reading in meant]
        if not meant:
            continue
        if setting.option == "column" and not any(r.sheet.spelling_of(setting.name) in r.chosen for r in meant):
            columns = list(dict.fromkeys(column for sheet in sheets for column in sheet.paths))
            raise InputError(f"No file has a column named {setting.name!r}. There are {listed(columns, 20)}.")
        if setting.option == "part" and not any(setting.value == sheet.part.strip() for sheet in sheets):
            parts = list(dict.fromkeys(part for sheet in sheets for part in sheet.parts))
            offer = f"There are {listed(parts, 20)}." if parts else "Each file has only one."
            raise InputError(f"No file has rows in a part named {setting.value!r}. {offer}")


def merged_doubts(readings: Sequence[Reading]) -> list[Doubt]:
    """A question that is the same for every file that has its columns is put once, with options that name no file."""
    groups: dict[object, list[Doubt]] = {}
    for reading in readings:
        for doubt in reading.doubts:
            groups.setdefault((doubt.question, *without_files(doubt).answers), []).append(doubt)
    merged = []
    for doubts in groups.values():
        settings = [setting for answer in doubts[0].answers for setting in answer.settings]
        touched = {r.sheet.name for r in readings if any(r.sheet.has(one.name) for one in settings)}
        holds_for_all = touched <= {doubt.file for doubt in doubts} or not any(one.file for one in settings)
        if holds_for_all and doubts[0].file and all(one.option == "column" for one in settings):
            merged.append(without_files(doubts[0])._replace(file=listed([doubt.file for doubt in doubts], 3)))
        else:
            merged += doubts
    return merged


def without_files(doubt: Doubt) -> Doubt:
    answers = [one._replace(settings=tuple(s._replace(file="") for s in one.settings)) for one in doubt.answers]
    return doubt._replace(answers=answers)
