"""Objects as rows, with their nested fields as columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from evaluation.importing.tables.sheet import Path, Sheet, check_shape, spread
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import folded, folded_keys
from groundhog_common.text import id_value
from groundhog_common.turns import SPEAKER_KEYS, TEXT_KEYS

BY_SYSTEM = ("responses", "outputs")  # {"responses": {"a": ..., "b": ...}} is a wide row too
# Beyond these, a field is not listed as a column, but can still be named by its path.
DEEPEST, LONGEST_LIST, MOST_NESTED = 8, 10, 100


def from_records(name: str, records: Iterable[tuple[str, dict[str, Any]]]) -> Sheet:
    rows, places = [], []
    columns: dict[str, str] = {}  # by the key as the file has it
    groups: set[str] = set()
    for where, record in records:
        if not record.keys() <= columns.keys():
            groups.update(key for key in record if folded(key) in BY_SYSTEM)
        for key in groups:
            if isinstance(record.get(key), dict):
                record = record.pop(key) | record
        # Each line of JSONL has its own copy of every key, which would take more memory than short values do.
        row = {columns.get(key) or add_column(columns, key, where): value for key, value in record.items()}
        if len(row) < len(record):
            raise InputError(f"{where}: two keys differ only in the spaces around them.")
        rows.append(row)
        places.append(where)
        check_shape(name, rows=len(rows))
    return Sheet(name, paths_in(list(dict.fromkeys(columns.values())), rows), rows, places)


def add_column(columns: dict[str, str], key: str, where: str) -> str:
    if len(columns) == limits.COLUMNS:
        raise InputError(f"{where}: more than {limits.COLUMNS} different keys. Give one object for each row.")
    return columns.setdefault(key, id_value(key, f"{where}: a key") or "(no name)")


def paths_in(keys: list[str], rows: list[dict[str, Any]]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    sample, nested = spread(rows), 0
    for key in keys:
        values = [row[key] for row in sample if row.get(key) is not None]
        inner = list(islice(paths_below((key,), values), MOST_NESTED - nested))
        nested += len(inner)
        if not inner or not all(isinstance(value, dict) for value in values):
            paths[key] = (key,)
        for path in inner:
            if (name := id_value(".".join(map(str, path))[: limits.ID_CHARACTERS], key)) not in keys:
                paths[name] = path
    return paths


def paths_below(path: Path, values: list[Any]) -> Iterator[Path]:
    """A list is a column beside its entries, since it may be a context. An object is only its fields."""
    lists = [value for value in values if isinstance(value, list)]
    if len(path) == DEEPEST or any(len(one) > LONGEST_LIST or is_talk(one) for one in lists):
        return
    if not any(isinstance(value, dict) for value in values) and all(
        isinstance(alone(one), str | None) for one in lists
    ):
        return
    fields: defaultdict[str, list[Any]] = defaultdict(list)
    for value in values:
        if isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                if inner is not None:
                    fields[str(key)].append(inner)
    for key, inner in fields.items():
        if not all(isinstance(value, dict) for value in inner):
            yield (*path, key)
        yield from paths_below((*path, key), inner)


def alone(value: Any) -> Any:
    """What a list of one holds, however deep."""
    while isinstance(value, list) and len(value) < 2:
        value = value[0] if value else None
    return value


def is_talk(value: object) -> bool:
    """Whether it is a list of turns, or of exchanges of two, that are objects."""
    if not isinstance(value, list) or not value:
        return False
    first = value[0][0] if isinstance(value[0], list) and value[0] else value[0]
    keys = folded_keys(first).keys() if isinstance(first, dict) else {}.keys()
    if keys.isdisjoint(TEXT_KEYS):
        return False
    return not keys.isdisjoint((*SPEAKER_KEYS, "episode_done")) or keys <= {"text", "content", "id", "reply_to", "name"}
