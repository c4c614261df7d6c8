"""Parquet."""

import math
from collections.abc import Iterator
from typing import Any

from evaluation.importing.tables.records import from_records
from evaluation.importing.tables.sheet import Sheet, check_shape
from groundhog_common.errors import InputError
from groundhog_common.files import File, check_unpacked

BATCH = 256  # rows; few, since a long text may be stored once for all of them


def from_parquet(file: File) -> Sheet:
    # pyarrow takes 50 MB of memory to import.
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(pyarrow.BufferReader(file.data))
        check_shape(file.name, rows=table.metadata.num_rows, columns=len(table.schema_arrow))
        return from_records(file.name, records(file.name, table))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{file.name} is not a Parquet file that can be read ({error}).") from error


def records(name: str, table: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    check_unpacked(name, sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)))
    size = number = 0
    for batch in table.iter_batches(BATCH, use_threads=False):
        check_unpacked(name, size := size + batch.nbytes)
        for row in batch.to_pylist():
            number += 1
            yield f"{name}, row {number}", as_in_json(row)


def as_in_json(value: Any) -> Any:
    """Numbers and dates become text, as they are in every other file."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, dict):
        return {key: as_in_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_in_json(inner) for inner in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if isinstance(value, float) and math.isnan(value) else str(value)
