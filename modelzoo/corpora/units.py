"""Discourse units with links between them: STAC as Shi and Huang (2019) laid it out, and Molweni (Li et al., 2020)."""

import re
from typing import Any

from groundhog_common.errors import InputError
from groundhog_common.files import folded_keys
from groundhog_common.turns import read_turns
from modelzoo.corpora.jsonl import dialogue_with
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import Dialogue, LabelledTurn

POSITION = re.compile(r"\s*([0-9]{1,9})(?:\.0)?\s*")


def dialogue_from(fields: dict[str, Any], where: str, report: ImportReport) -> Dialogue:
    units = read_turns(fields["edus"], where)
    parents = parents_from(fields.get("relations") or [], len(units), where, report)
    turns = tuple(LabelledTurn(unit.id, unit.speaker, unit.text, parents.get(n)) for n, unit in enumerate(units))
    return dialogue_with(turns, fields, where)


def parents_from(relations: object, size: int, where: str, report: ImportReport) -> dict[int, int]:
    """A turn answers one earlier turn, so each unit keeps the nearest of those that link to it."""
    if not isinstance(relations, list) or not all(isinstance(relation, dict) for relation in relations):
        raise InputError(f"{where}: `relations` must be a list of objects with `x` and `y`.")
    parents: dict[int, int] = {}
    for number, relation in enumerate(map(folded_keys, relations), 1):
        parent, child = (position(relation.get(key), size, f"{where}, link {number}: `{key}`") for key in "xy")
        if parent >= child:
            report.skipped["links from a later unit to an earlier one"] += 1
            continue
        report.skipped["further links to a unit, which keeps its nearest parent"] += child in parents
        parents[child] = max(parent, parents.get(child, parent))
    return parents


def position(value: object, size: int, where: str) -> int:
    number = POSITION.fullmatch(str(value))
    if not number or int(number[1]) >= size:
        raise InputError(f"{where} must be the position of a unit, from 0 to {size - 1}.")
    return int(number[1])
