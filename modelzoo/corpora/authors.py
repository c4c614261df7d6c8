"""The thread records of the paper's authors, with their annotations."""

import io
import pickle
import pickletools
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.sampling import draw
from groundhog_common.text import id_value, text_value
from modelzoo.corpora.formats import FORMATS_READ
from modelzoo.corpora.jsonl import label, probability
from modelzoo.corpora.threads import without_names
from modelzoo.dialogue import ACTS, SENTIMENTS, Dialogue, LabelledTurn

ACT_SPELLINGS = {"init": "unknown", "unk": "unknown", "negative": "negativereaction"}
SENTIMENT_CODES = {f"{prefix}{n}": name for n, name in enumerate(SENTIMENTS) for prefix in ("", "LABEL_")}
NUMBER_FORMATS = {"f4": "<f", "f8": "<d", "i4": "<i", "i8": "<q"}


class NumberType:
    """Stands in for numpy.dtype, so that a probability saved by NumPy loads as a float."""

    def __init__(self, code: str, *flags: object) -> None:
        self.format = NUMBER_FORMATS[code]

    def __setstate__(self, state: object) -> None:
        pass


class PlainUnpickler(pickle.Unpickler):
    """Builds lists, dicts, text and numbers. It imports nothing that the file names."""

    def find_class(self, module: str, name: str) -> Any:
        # Made anew for each request, since a pickle can set attributes on what it is given.
        if (module, name) == ("numpy", "dtype"):
            return lambda *arguments: NumberType(*arguments)
        if module in ("numpy.core.multiarray", "numpy._core.multiarray") and name == "scalar":
            return lambda kind, raw: struct.unpack(kind.format, raw)[0]
        if (module, name) == ("collections", "OrderedDict"):
            return lambda *pairs: dict(*pairs)
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")


def check_sizes(data: bytes) -> None:
    """The unpickler takes memory for any length or memo index in a file, so one damaged byte can ask for 64 GB."""
    for count, (operation, index, _) in enumerate(pickletools.genops(data)):
        if operation.name.endswith("PUT") and isinstance(index, int) and index > count:
            raise pickle.UnpicklingError("it is damaged")


def pickled_records(name: str, stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    data = stream.read(limits.EXPANDED_BYTES + 1)
    if len(data) > limits.EXPANDED_BYTES:
        raise InputError(f"{name} is larger than the limit of {limits.EXPANDED_BYTES // limits.MB} MB for a pickle.")
    try:
        check_sizes(data)
        records = PlainUnpickler(io.BytesIO(data)).load()
    except Exception as error:
        # pickle documents that a damaged file can raise almost anything.
        raise InputError(f"{name} is not a pickle of plain data: {error}.") from error
    if not isinstance(records, list | tuple):
        raise InputError(f"{name} must hold a list of thread records.")
    return ((f"{name}, record {number}", record) for number, record in enumerate(records, 1))


def is_record(record: dict[str, Any]) -> bool:
    return isinstance(record.get("dialogue"), list)


def words(value: object, where: str) -> str:
    parts = value if isinstance(value, list | tuple) else [value]
    return " ".join(text_value(str(p) if isinstance(p, int | float) else p, where) for p in parts).strip()


def dialogue_from(record: Any, where: str) -> Dialogue:
    try:
        turns = [turn_from(turn, n, f"{where}, turn {n + 1}") for n, turn in enumerate(record["dialogue"])]
        thread = id_value(words(record["id"], where), f"{where}: `id`")
        title = words((record.get("meta") or {}).get("title"), f"{where}: the title")
        grounding = words(record.get("grounding"), f"{where}: `grounding`")
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise InputError(f"{where} is not one of the authors' thread records (at {error!r}). {FORMATS_READ}") from error
    if len({turn.id for turn in turns}) < len(turns):
        turns = [replace(turn, id=str(number)) for number, turn in enumerate(turns, 1)]
    aliases = {name: f"user{n}" for n, name in enumerate(dict.fromkeys(turn.speaker for turn in turns), 1)}
    named = tuple(replace(t, speaker=aliases[t.speaker], text=without_names(t.text, aliases)) for t in turns)
    # A thread may have several records.
    return Dialogue(f"{thread}.{draw(*(turn.text for turn in turns)) % 16**8:08x}", thread, named, title, grounding)


def turn_from(turn: dict[str, Any], position: int, where: str) -> LabelledTurn:
    parent, _, act = turn.get("discourse") or (None, None, None)
    act = words(act, where).strip("<>").replace(" ", "").replace("_", "").lower()
    given = turn.get("sentiment")
    name, *rest = given if isinstance(given, list | tuple) and given else [given]
    sentiment = words(name, where)
    return LabelledTurn(
        id_value(words(turn.get("id"), where), f"{where}: `id`") or str(position + 1),
        words(turn["speaker"], f"{where}: `speaker`"),
        words(turn["text"], f"{where}: `text`"),
        int(parent) if parent is not None and 0 <= int(parent) < position else None,
        act=label(ACT_SPELLINGS.get(act, act), ACTS, f"{where}: the act"),
        sentiment=label(SENTIMENT_CODES.get(sentiment, sentiment), SENTIMENTS, f"{where}: the sentiment"),
        sentiment_probability=probability(rest[0], where) if rest else None,
        amr=words(turn.get("amr"), f"{where}: `amr`") or None,
    )
