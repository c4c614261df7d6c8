"""An experiment's results as tables."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from groundhog_common.tables import Cell, Table, count, number, p_value
from modelzoo.dialogue import ACTS, SENTIMENTS
from modelzoo.scoring import input_use
from modelzoo.scoring.results import LabelPair, LayerLabels, Results, SetScores

METRICS = ("ROUGE-1", "ROUGE-2", "ROUGE-L", "BLEU-1", "BLEU-2", "sacreBLEU", "Distinct-1", "Distinct-2")
SCORES_NOTE = (
    "ROUGE is the mean F1 of the rouge package and BLEU-1 the mean NLTK sentence BLEU. BLEU-2 has the paper's weights "
    "(1, 1), so it is about the square of the usual one. sacreBLEU is the standard corpus BLEU. All are times 100."
)
NEGATIVE = "Negative"
EMPTY = "empty"  # the label of an empty reply, which matches no true label


def experiment_tables(results: Results) -> list[Table]:
    if "scores" not in results:
        return []
    scores, labels = results["scores"], results.get("labels", {})
    tables = [score_table(found) for found in scores["sets"]]
    tables.append(input_use.experiment_table(results.get("input_use", [])))
    tables += label_tables(labels)
    tables += [deviation_table(found) for found in scores["sets"]]
    tables += [bootstrap_table(found, scores["baseline"]) for found in scores["sets"]]
    tables += [table for layer, found in labels.items() for table in confusion_tables(layer, found["pairs"])]
    return [table for table in tables if table.rows]


def score_table(found: SetScores) -> Table:
    rows = [
        [Cell(row["system"]), *(number(mean, 2) for mean in row["means"]), count(row["seeds"])]
        for row in found["systems"]
    ]
    kind = "two or more sentences" if found["name"] == "long" else "one sentence"
    note = (
        f"Means over seeds, on {found['targets']:,} targets of {kind} from {found['threads']:,} threads. {SCORES_NOTE}"
    )
    return Table(found["name"], f"{found['name'].capitalize()} targets", ["System", *METRICS, "Seeds"], rows, note)


def deviation_table(found: SetScores) -> Table:
    rows = [
        [Cell(row["system"]), *(number(d, 2) for d in row["deviations"])]
        for row in found["systems"]
        if row["deviations"]
    ]
    title = f"{found['name'].capitalize()} targets: standard deviation over seeds"
    return Table(f"{found['name']}-deviation", title, ["System", *METRICS], rows)


def bootstrap_table(found: SetScores, baseline: str) -> Table:
    rows = [
        [
            Cell(d["system"]),
            Cell(METRICS[d["metric"]]),
            *(number(value, 2) for value in (d["estimate"], d["low"], d["high"])),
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


class Margins(NamedTuple):
    """How often each label is the true reply's, the generated reply's, and both."""

    true: Counter[str]
    given: Counter[str]
    same: Counter[str]


def margins(pairs: list[LabelPair]) -> Margins:
    true, given, same = Counter[str](), Counter[str](), Counter[str]()
    for true_label, label, times in pairs:
        true[true_label] += times
        given[label] += times
        if label == true_label:
            same[label] += times
    return Margins(true, given, same)


def label_scores(pairs: list[LabelPair]) -> tuple[float, float]:
    """Accuracy, and macro-F1 over the labels that occur."""
    true, given, same = margins(pairs)
    f1 = [2 * same[label] / (true[label] + given[label]) for label in {*true, *given} - {EMPTY}]
    return same.total() / true.total(), sum(f1) / len(f1)


def negative_f1(pairs: list[LabelPair]) -> float | None:
    """None where no reply, true or generated, is negative."""
    true, given, same = margins(pairs)
    either = true[NEGATIVE] + given[NEGATIVE]
    return 2 * same[NEGATIVE] / either if either else None


def label_tables(labels: dict[str, LayerLabels]) -> Iterator[Table]:
    if not labels:
        return
    systems = list(next(iter(labels.values()))["pairs"])
    names = {"sentiment": "Sentiment", "discourse": "Act"}
    header = ["System", *(f"{names[layer]} {score}" for layer in labels for score in ("accuracy", "macro-F1"))]
    rows = [
        [Cell(system), *(number(score) for found in labels.values() for score in label_scores(found["pairs"][system]))]
        for system in systems
    ]
    if "sentiment" in labels:
        header.append("Negative F1")
        for system, row in zip(systems, rows, strict=True):
            row.append(number(negative_f1(labels["sentiment"]["pairs"][system])))
    makers = ", ".join(f"{layer} by {found['annotator']}" for layer, found in labels.items())
    note = f"How often a reply gets the true reply's label, with seeds pooled. Both are model-labelled: {makers}."
    yield Table("labels", "Sentiment and acts of the replies", header, rows, note)
    if "discourse" in labels:
        yield acts_table(labels["discourse"], systems)


def acts_table(found: LayerLabels, systems: list[str]) -> Table:
    counts = {system: (margins(found["pairs"][system]).given, found["seeds"][system]) for system in systems}
    # Every system's pairs have the same true replies.
    counts["True replies"] = margins(found["pairs"][systems[0]]).true, found["seeds"][systems[0]]
    acts = [act for act in (*ACTS, EMPTY) if any(times[act] for times, _ in counts.values())]
    rows = []
    for name, (times, seeds) in counts.items():
        digits = 1 if seeds > 1 else 0
        rows.append([Cell(name), *(number(times[act] / seeds, digits) for act in acts)])
    return Table("acts", "Acts of the replies", ["System", *acts], rows, "Counts, as means over seeds.")


def confusion_tables(layer: str, pairs: dict[str, list[LabelPair]]) -> Iterator[Table]:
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
