"""How much of a corpus has each layer, from the summary that imports and annotators keep."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from modelzoo.annotation.layers import LAYERS
from modelzoo.dialogue import SPLITS
from modelzoo.errors import MissingStep
from modelzoo.models import Corpus

ENOUGH = 0.8  # people left a tenth of Coarse Discourse without an act, and AMR parsers fail on some turns


def topic(corpus: Corpus, name: str) -> dict[str, int]:
    found = {key.partition("/")[2]: count for key, count in corpus.summary.items() if key.startswith(f"{name}/")}
    return dict(Counter(found).most_common())


def share(corpus: Corpus, layer: str, splits: Sequence[str] = SPLITS) -> float | None:
    has, turns = topic(corpus, f"has {layer}"), topic(corpus, "turns")
    if layer == "grounding":
        whole = sum(corpus.counts[split]["dialogues"] for split in splits)
    else:
        whole = sum(turns.get(split, 0) for split in splits)
    return sum(has.get(split, 0) for split in splits) / whole if whole else None


def lacking(corpus: Corpus, layers: Iterable[str], splits: Sequence[str] = SPLITS) -> list[str]:
    def thin(layer: str, split: str) -> bool:
        found = share(corpus, layer, [split])
        return found is not None and found < ENOUGH

    return [layer for layer in layers if any(thin(layer, split) for split in splits)]


def require(corpus: Corpus, layers: Iterable[str], what: str, splits: Sequence[str] = SPLITS) -> None:
    if missing := lacking(corpus, layers, splits):
        raise MissingStep(
            f"{what} needs the {' and '.join(missing)} {'layers' if len(missing) > 1 else 'layer'}, which "
            f"{corpus.name} lacks for over {1 - ENOUGH:.0%} of a split's turns.",
            "Annotate it first",
            f"groundhog annotate {corpus.name} --layers {','.join(missing)}",
            "annotate",
            corpus=corpus.name,
            layers=missing,
        )


class LayerCoverage(NamedTuple):
    layer: str
    share: float | None
    makers: dict[str, int]


def overview(corpus: Corpus) -> list[LayerCoverage]:
    return [LayerCoverage(layer, share(corpus, layer), topic(corpus, f"{layer} by")) for layer in LAYERS]
