"""Judges and metrics beside the raters."""

from evaluation.stats.analysis import Results
from evaluation.stats.bias import Lean
from evaluation.stats.judge_sentences import NO_ALT_TEST, label_of, leading
from evaluation.stats.judges import JudgeResult, Miss
from groundhog_common.tables import MISSING, Cell, Table, count, number, p_value


def share(value: float | None) -> Cell:
    return MISSING if value is None else Cell(f"{value:.0%}", value)


def agreement(results: Results) -> Table:
    rows = []
    for one in results.judges:
        test = one.alt_test
        passed = [share(test.winning_rate), Cell("yes" if test.passed else "no")] if test else [MISSING] * 2
        rows.append(
            [
                *(Cell(one.judge), Cell(label_of(one, results.design)), count(one.units), count(one.unreadable)),
                *(share(one.agreement), share(one.raters_agreement)),
                *(number(one.pearson, 2), number(one.spearman, 2), number(one.system_spearman, 2), *passed),
            ]
        )
    header = ["Judge", "Question", "Units", "Unreadable", "Matches", "Raters match", "Pearson", "Spearman"]
    note = (
        "Units are the pairs or outputs that both the judge and a rater answered. Matches is the share of raters' "
        "answers that it gave too, and Raters match the share that another rater gave. Correlations are with the "
        "raters' mean; the last is over three or more systems. "
    )
    if tests := [one.alt_test for one in results.judges if one.alt_test]:
        note += f"A winning rate of 50% passes the alternative annotator test (epsilon {tests[0].epsilon:g})."
    else:
        note += NO_ALT_TEST
    return Table("judges", "Judges and metrics", [*header, "Systems", "Winning rate", "Passes"], rows, note, 2)


def lean_cells(found: Lean | None) -> list[Cell]:
    return [share(found.share), p_value(found.p)] if found else [MISSING] * 2


def biases(results: Results) -> Table | None:
    rows = []
    for one in leading(results.judges):
        lengths = [*lean_cells(one.longer_reply), lean_cells(one.raters_longer_reply)[0]]
        correlations = [number(one.length_spearman, 2), number(one.raters_length_spearman, 2)]
        rows.append([Cell(one.judge), *lean_cells(one.position_bias), share(one.flips), *lengths, *correlations])
    columns = {
        0: ("Judge", ""),
        1: ("Chose the first", "The shares are of the verdicts that named a winner."),
        2: ("p", ""),
        3: ("Flips", "Flips are the pairs whose verdict changed with their order."),
        4: ("Chose the longer", "Raters' figures are for the same pairs."),
        5: ("p", ""),
        6: ("Raters chose the longer", ""),
        7: ("Spearman with length", "Length is that of the output, in characters."),
        8: ("Raters' Spearman with length", ""),
    }
    kept = [place for place in columns if any(row[place] is not MISSING for row in rows)]
    header, note = [columns[n][0] for n in kept], " ".join(filter(None, (columns[n][1] for n in kept)))
    title = "Position and length bias of the judges"
    return Table("judge-bias", title, header, [[row[n] for n in kept] for row in rows], note) if kept[1:] else None


def most_wrong(result: JudgeResult, results: Results) -> Table:
    def leaning(miss: Miss, value: float) -> Cell:
        if miss.system_b is None:
            return number(value, 2)
        return Cell(miss.system_a if value > 0 else miss.system_b if value < 0 else "equal")

    rows = []
    for miss in result.most_wrong:
        query = {"item": miss.item, "system": miss.system_a, "versus": miss.system_b or ""}
        systems = " and ".join(filter(None, (miss.system_a, miss.system_b)))
        about = [Cell(miss.item or miss.dialogue, query=query), Cell(systems)]
        rows.append([*about, leaning(miss, miss.judged), leaning(miss, miss.rated), count(miss.ratings)])
    in_pairs = any(miss.system_b for miss in result.most_wrong)
    header = ["Item", "Systems" if in_pairs else "System", "It says", "Raters say", "Ratings"]
    title = f"Where {result.judge} is most wrong on {label_of(result, results.design)}"
    return Table("most-wrong", title, header, rows, "The furthest from the raters' mean first.", 4 if in_pairs else 2)


def all_tables(results: Results) -> list[Table]:
    if not results.judges:
        return []
    found = [agreement(results), biases(results), *(most_wrong(one, results) for one in leading(results.judges))]
    return [table for table in found if table and table.rows]
