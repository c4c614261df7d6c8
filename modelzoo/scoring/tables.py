"""An experiment's results as tables."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from groundhog_common.tables import Cell, Table, count, number, p_value
from modelzoo.dialogue import ACTS, SENTIMENTS

METRICS = ("ROUGE-1", "ROUGE-2", "ROUGE-L", "BLEU-1", "BLEU-2", "sacreBLEU", "Distinct-1", "Distinct-2")
SCORES_NOTE = (
    "ROUGE is the mean F1 of the rouge package and BLEU-1 the mean NLTK sentence BLEU. BLEU-2 has the paper's weights "
    "(1, 1), so it is about the square of the usual one. sacreBLEU is the standard corpus BLEU. All are times 100."
)
EMPTY = "empty"  # the label of an empty reply, which matches no true label
Pairs = dict[str, list[list[Any]]]  # for each system: [true label, its reply's label, count]


def experiment_tables(results: dict[str, Any]) -> list[Table]:
    scores, labels = results.get("scores", {"sets": []}), results.get("labels", {})
    tables = [score_table(found) for found in scores["sets"]]
    tables += label_tables(labels)
    tables += [deviation_table(found) for found in scores["sets"]]
    tables += [bootstrap_table(found, scores["baseline"]) for found in scores["sets"]]
    tables += [table for layer, found in labels.items() for table in confusion_tables(layer, found["pairs"])]
    return [table for table in tables if table.rows]


def score_table(found: dict[str, Any]) -> Table:
    rows = [
        [Cell(row["system"]), *(number(mean, 2) for mean in row["means"]), count(row["seeds"])]
        for row in found["systems"]
    ]
    kind = "two or more sentences" if found["name"] == "long" else "one sentence"
    note = (
        f"Means over seeds, on {found['targets']:,} targets of {kind} from {found['threads']:,} threads. {SCORES_NOTE}"
    )
    return Table(found["name"], f"{found['name'].capitalize()} targets", ["System", *METRICS, "Seeds"], rows, note)


def deviation_table(found: dict[str, Any]) -> Table:
    rows = [
        [Cell(row["system"]), *(number(d, 2) for d in row["deviations"])]
        for row in found["systems"]
        if row["deviations"]
    ]
    title = f"{found['name'].capitalize()} targets: standard deviation over seeds"
    return Table(f"{found['name']}-deviation", title, ["System", *METRICS], rows)


def bootstrap_table(found: dict[str, Any], baseline: str) -> Table:
    rows = [
        [
            Cell(d["system"]),
            Cell(METRICS[d["metric"]]),
            *(number(d[key], 2) for key in ("estimate", "low", "high")),
            p_value(d["p"]),
            p_value(d["p_holm"]),
        ]
        for d in found["differences"]
    ]
    note = (
        "A paired bootstrap over threads, with 95% t intervals and Holm's correction over this table. It holds for "
        "these trained models: it covers the choice of test threads, not of seeds."
    )
    header = ["System", "Metric", "Difference", "Low", "High", "p", "p (Holm)"]
    return Table(
        f"{found['name']}-bootstrap",
        f"{found['name'].capitalize()} targets: difference from {baseline}",
        header,
        rows,
        note,
        2,
    )


def margins(pairs: list[list[Any]]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    true, given, same = Counter[str](), Counter[str](), Counter[str]()
    for true_label, label, times in pairs:
        true[true_label] += times
        given[label] += times
        same[label] += times * (true_label == label)
    return true, given, same


def label_scores(pairs: list[list[Any]]) -> tuple[float, float]:
    """Accuracy, and macro-F1 over the labels that occur."""
    true, given, same = margins(pairs)
    f1 = [2 * same[label] / (true[label] + given[label]) for label in {*true, *given} - {EMPTY}]
    return same.total() / true.total(), sum(f1) / len(f1)


def label_tables(labels: dict[str, Any]) -> Iterator[Table]:
    if not labels:
        return
    systems = list(next(iter(labels.values()))["pairs"])
    names = {"sentiment": "Sentiment", "discourse": "Act"}
    header = ["System", *(f"{names[layer]} {score}" for layer in labels for score in ("accuracy", "macro-F1"))]
    rows = [
        [Cell(system), *(number(score) for found in labels.values() for score in label_scores(found["pairs"][system]))]
        for system in systems
    ]
    makers = ", ".join(f"{layer} by {found['annotator']}" for layer, found in labels.items())
    note = f"How often a reply gets the true reply's label, with seeds pooled. Both are model-labelled: {makers}."
    yield Table("labels", "Sentiment and acts of the replies", header, rows, note)
    if found := labels.get("discourse"):
        seeds = found["seeds"]
        counts = {system: (margins(found["pairs"][system])[1], seeds[system]) for system in systems}
        counts["True replies"] = margins(found["pairs"][systems[0]])[0], seeds[systems[0]]
        acts = [act for act in (*ACTS, EMPTY) if any(given[act] for given, _ in counts.values())]
        rows = [
            [Cell(name), *(number(given[act] / n, int(n > 1)) for act in acts)] for name, (given, n) in counts.items()
        ]
        yield Table("acts", "Acts of the replies", ["System", *acts], rows, "Counts, as means over seeds.")


def confusion_tables(layer: str, pairs: Pairs) -> Iterator[Table]:
    for place, (system, entries) in enumerate(pairs.items()):
        cells = {(true, label): times for true, label, times in entries}
        seen = [label for label in (*SENTIMENTS, *ACTS, EMPTY) if any(label in pair for pair in cells)]
        rows = [
            [Cell(true), *(count(cells.get((true, label), 0)) for label in seen)]
            for true in seen
            if any(true == pair[0] for pair in cells)
        ]
        title = f"Confusion of {'acts' if layer == 'discourse' else layer}: {system}"
        yield Table(
            f"confusion-{layer}-{place}", title, ["True reply", *seen], rows, "Columns are the generated reply's label."
        )
