"""JSON and JSONL as a stream of records, in memory that does not grow with the file."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.files import check_size

# Numbers stay as they were written, so the ids 7, 7.0 and 1e5 keep their spelling. NaN is pandas' null.
JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")


def json_stream(stream: io.BufferedReader) -> TextIO:
    """JSON is Unicode by definition, so a file of any size can be decoded as it is read."""
    return io.TextIOWrapper(stream, encoding=json.detect_encoding(stream.peek(4)[:4]))


def json_records(name: str, stream: TextIO) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of JSONL text or of a JSON list, with its place for messages."""
    text, position = "", 0  # what has been read and not yet dropped, and how far into it the records so far reach
    line, count = 1, 0
    in_list = False

    def read_more() -> bool:
        nonlocal text, position
        check_size(f"{name}: the record on line {line}", len(text) - position)
        try:
            more = stream.read(max(limits.MB, len(text) - position))
        except UnicodeError as error:
            raise InputError(f"{name} is not UTF-8 text, at or after line {line}. Save it as UTF-8.") from error
        text, position = text[position:] + more, 0
        return bool(more)

    while position < len(text) or read_more():
        gap = BETWEEN_RECORDS.match(text, position)
        if gap and gap[0]:
            line, position = line + gap[0].count("\n"), gap.end()
        elif text[position] == "[" and not in_list:
            in_list, position = True, position + 1
        elif text[position] == "]" and in_list:
            in_list, position = False, position + 1
        else:
            try:
                record, end = JSON.raw_decode(text, position)
            except json.JSONDecodeError as error:
                # An error at the very end of the text may only mean that the record's rest is yet to be read.
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(text) - 20
                before = text[position : error.pos]
                at = line + (before.rstrip() if cut_short else before).count("\n")
                if cut_short and read_more():
                    continue
                start = "" if at == line else f", in the record that starts on line {line}"
                raise InputError(f"{name}, line {at}: not valid JSON ({error.msg}{start}).") from error
            except RecursionError as error:
                raise InputError(f"{name}, line {line}: the JSON is nested too deeply.") from error
            count += 1
            where = f"{name}, line {line}" + (f", record {count}" if in_list else "")
            if not isinstance(record, dict):
                raise InputError(f"{where}: expected a JSON object.")
            yield where, record
            line, position = line + text.count("\n", position, end), end
    if in_list:
        raise InputError(f"{name}, line {line}: not valid JSON (the file ends inside a list).")
