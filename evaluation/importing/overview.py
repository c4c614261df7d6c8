"""How a file was understood, for the preview, a dry run and the API alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evaluation.importing.reading import IGNORE, TAG, Reading
from evaluation.importing.tables.sheet import ROW_NUMBER
from groundhog_common.text import listed, quoted


@dataclass(frozen=True)
class Overview:
    name: str
    description: str
    roles: dict[str, str]
    samples: dict[str, str]
    in_doubt: list[str]
    parts: Sequence[str]
    part: str
    header: int | None
    encoding: str
    is_grid: bool  # it has a header, or could have one

    @classmethod
    def of(cls, reading: Reading) -> "Overview":
        sheet, roles = reading.sheet, reading.listed_roles()
        if not reading.having("id", "dialogue"):
            roles.setdefault(ROW_NUMBER, IGNORE)
        samples = {column: quoted(next(iter(sheet.filled(column)), ""), 60) for column in roles}
        in_doubt = sorted(reading.in_doubt - reading.chosen)
        is_grid = sheet.header is not None or sheet.is_lines
        facts = (sheet.parts, sheet.part, sheet.header, sheet.encoding, is_grid)
        return cls(sheet.name, reading.description(), roles, samples, in_doubt, *facts)

    def lines(self) -> Iterator[str]:
        yield f"{self.name}: {self.description}"
        width = min(max(map(len, self.roles), default=0), 40)
        for column, role in self.roles.items():
            if (column, role) != (ROW_NUMBER, IGNORE):
                yield f"  {column:{width}}  {'?' if column in self.in_doubt else role:14}  {self.samples[column]}"
        yield ""


def unrated_columns(overviews: Sequence[Overview]) -> Iterator[str]:
    headings = {"reference": "Read as the reference", TAG: "Kept as tags", IGNORE: "Columns that were not used"}
    for role, heading in headings.items():
        elsewhere = {column for one in overviews for column in one.roles if one.roles[column] != role}
        columns = [
            f"{column} (in {one.name})" if column in elsewhere else column
            for one in overviews
            for column in one.roles
            if one.roles[column] == role and column != ROW_NUMBER
        ]
        if columns:
            yield f"{heading}: {listed(list(dict.fromkeys(columns)), 10)}."
