"""AMR graphs as the short text that a model reads."""

import logging
import re
from typing import Any

import penman

DEPTH = 2
SENSE = re.compile(r"-\d{2,3}$")
PENMAN = re.compile(r"\s*(?:#|\(\s*\w+\s*/)")

logging.getLogger("penman").setLevel(logging.ERROR)


def linearize(graph: str, depth: int = DEPTH) -> str:
    """Without variables or sense numbers, cut `depth` levels below the root. Several graphs follow one another."""
    return " ".join(linearize_tree(tree, depth) for tree in penman.iterparse(graph))


def linearize_tree(tree: penman.Tree, depth: int) -> str:
    concepts = {variable: SENSE.sub("", dict(edges).get("/") or "") for variable, edges in tree.nodes()}

    def words(node: Any, level: int) -> list[str]:
        if not isinstance(node, tuple):
            # A variable that was introduced elsewhere, or a constant.
            return ["(", concepts[node], ")"] if node in concepts else [str(node).strip('"')]
        variable, edges = node
        found = ["(", concepts.get(variable, "")]
        for role, child in edges:
            if level < depth and child and role not in ("/", ":wiki"):
                found += [role, *words(child, level + 1)]
        return [*found, ")"]

    return " ".join(filter(None, words(tree.node, 0)))


def model_input(amr: str | None) -> str:
    """A corpus may bring whole Penman graphs, or graphs that are already linearized."""
    if not amr:
        return ""
    try:
        return linearize(amr) if PENMAN.match(amr) else amr
    except (penman.DecodeError, RecursionError):
        return amr
