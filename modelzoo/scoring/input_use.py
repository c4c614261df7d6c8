"""How much a model uses each input: the rise in its loss when that input is another example's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from groundhog_common.intervals import Interval, t_interval
from groundhog_common.tables import Cell, Table, count, number
from modelzoo.nn.options import ALL_INPUTS, ALL_SUPPLEMENTARY
from modelzoo.scoring.results import InputRise, InputUse, ModelUse

if TYPE_CHECKING:
    from modelzoo.nn.swapping import Swap

LEVEL = 0.95
NAMES = {
    "main": "Main input",
    "history": "History",
    "title": "Title",
    "grounding": "Grounding",
    "discourse": "Discourse",
    "history_amr": "History AMR",
    "addressee_amr": "Addressee AMR",
    ALL_SUPPLEMENTARY: "All supplementary",
    ALL_INPUTS: "All inputs",
    "acts": "Acts in the history",
    "sentiment": "Sentiment in the history",
}
HEADER = ["Input", "Rise in loss", "Low", "High", "Changed"]
METHOD = (
    "The rise in test loss, in nats per token, when an input is taken from an example of another thread, with a 95% "
    "interval over threads. Near 0, the model ignores that input, or finds the same in another: the main input holds "
    "the history and the title too. Changed counts the targets for which the other example's input differed."
)


def input_use(swaps: Sequence["Swap"]) -> InputUse:
    threads = {swap.thread for swap in swaps}
    return InputUse(
        targets=len(swaps),
        threads=len(threads),
        inputs=[rise_of(name, swaps) for name in swaps[0].rises] if swaps else [],
    )


def rise_of(name: str, swaps: Sequence["Swap"]) -> InputRise:
    """A ratio of sums, as the test loss is, with a cluster-robust variance."""
    rises, tokens = defaultdict[str, float](float), Counter[str]()
    for swap in swaps:
        rises[swap.thread] += swap.rises[name] or 0
        tokens[swap.thread] += swap.tokens
    rise, threads = sum(rises.values()) / tokens.total(), len(tokens)
    squares = sum((rises[thread] - rise * tokens[thread]) ** 2 for thread in tokens)
    variance = threads / (threads - 1) * squares / tokens.total() ** 2
    interval = t_interval(rise, variance, threads - 1, LEVEL) if variance else Interval()
    changed = sum(swap.rises[name] is not None for swap in swaps)
    return InputRise(input=name, rise=rise, low=interval.low, high=interval.high, changed=changed)


def cells(row: InputRise) -> list[Cell]:
    figures = (row["rise"] if row["changed"] else None, row["low"], row["high"])
    return [Cell(NAMES[row["input"]]), *map(number, figures), count(row["changed"])]


def note(use: InputUse) -> str:
    return f"On {use['targets']:,} targets from {use['threads']:,} threads. {METHOD}"


def model_table(use: InputUse) -> Table:
    return Table("input-use", "Use of each input", HEADER, [cells(row) for row in use["inputs"]], note(use))


def experiment_table(models: Sequence[ModelUse]) -> Table:
    rows = [[Cell(model["model"]), *cells(row)] for model in models for row in model["use"]["inputs"]]
    notes = {note(model["use"]) for model in models}
    return Table(
        "input-use", "Use of each input", ["Model", *HEADER], rows, notes.pop() if len(notes) == 1 else METHOD, 2
    )
