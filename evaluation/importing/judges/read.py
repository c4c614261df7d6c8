"""A file's judges and metrics, with their answers on what the raters were given."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import PurePath

from evaluation.importing.choices import Choices, Setting
from evaluation.importing.judges import exported, pairs, scores
from evaluation.importing.judges.columns import JUDGE_NAMES, Said
from evaluation.importing.judges.matching import Units, words
from evaluation.importing.ratings.roles import KNOWN, NAMES
from evaluation.importing.tables.read import read_sheet
from evaluation.importing.tables.sheet import Sheet
from evaluation.stats.design import Design
from evaluation.stats.verdicts import Unit, Verdict
from groundhog_common.errors import InputError
from groundhog_common.files import File, folded
from groundhog_common.text import counted, listed

OF_DIALOGUES = ("dialogue", "dialogue_id", "dialog_id", "conversation_id", "conv_id", "thread_id")


def read_judges(
    file: File, choices: Choices, design: Design, units: Units, raters: Collection[str], name: str = ""
) -> tuple[dict[str, list[Verdict]], list[str]]:
    """Each judge's verdicts by its name, and notes on what was left out. `name` is for a lone judge."""
    sheet = read_sheet(file, {*KNOWN, "id"}.__contains__, choices)
    choices, notes = for_this_sheet(choices, sheet, units), list[str]()
    if exported.is_export(sheet):
        said = list(exported.answers_in(sheet, design))
    elif reading := pairs.read_as_verdicts(file, sheet, choices):
        said = list(pairs.verdicts_in_file(file.name, reading, choices, design, notes))
    else:
        said = list(scores.scores_in(sheet, choices, design, units.systems, notes))
    check_none_is_a_rater(file.name, {name.strip(), *(judge for judge, _ in said)}, raters)
    ids = {verdict.unit.dialogue for _, verdict in said if not verdict.unit.item}
    panel = matched(file.name, said, units, units.are_items(ids, ids_are_named(sheet, choices), file.name), notes)
    if name.strip() and len(panel) > 1:
        raise InputError(f"{file.name} has several judges or metrics, so it takes no name: {listed(sorted(panel))}.")
    named = {name.strip() or judge or PurePath(file.name).stem: verdicts for judge, verdicts in sorted(panel.items())}
    return named, [note if note.startswith(file.name) else f"{file.name}: {note}" for note in dict.fromkeys(notes)]


def for_this_sheet(choices: Choices, sheet: Sheet, units: Units) -> Choices:
    """An option may be meant for the raters' file alone. And here an `id` is that of what was judged."""
    settings = [
        one
        for one in choices.settings
        if one.file == sheet.name or (not one.file and (one.option != "column" or sheet.has(one.name)))
    ]
    columns, given = set(map(folded, sheet.columns)), {one.value for one in settings}
    if sheet.has("id") and "id" not in {folded(one.name) for one in settings} and "item" not in columns | given:
        if (columns | given).isdisjoint(NAMES["dialogue"]):
            settings.append(Setting("column", "dialogue", "id"))
        elif "dialogue" in columns and not units.dialogue_of.keys().isdisjoint(
            map(str, sheet.values(sheet.spelling_of("id")))
        ):
            settings.append(Setting("column", "item", "id"))
    if (columns | given).isdisjoint(NAMES["rater"]):
        free = [name for name in JUDGE_NAMES if name in columns and name not in {folded(one.name) for one in settings}]
        settings += [Setting("column", "rater", name) for name in free[:1]]
    return Choices((*settings, Setting("rater-case", "ignore")))


def ids_are_named(sheet: Sheet, choices: Choices) -> str:
    """As those of an `item` or a `dialogue`. A name such as `question_id` is used for either."""
    given = {folded(name) for name, role in choices.by_name("column", sheet.name).items() if role == "dialogue"}
    columns = set(map(folded, sheet.columns))
    if given - {"id"} or not columns.isdisjoint(OF_DIALOGUES):
        return "dialogue"
    return "item" if given or not columns.isdisjoint(("item", "item_id")) else ""


def check_none_is_a_rater(file: str, judges: Collection[str], raters: Collection[str]) -> None:
    """Their own answers would be compared with themselves, and their name published as a judge's."""
    people = {rater.casefold() for rater in raters if rater}
    if both := sorted(judge for judge in judges if judge.casefold() in people):
        raise InputError(
            f"{file} names {both[0]!r} as its judge, who is one of the raters. Put the judge's own name in that "
            "column, and its own verdicts under `winner`."
        )


def matched(file: str, said: list[Said], units: Units, are_items: bool, notes: list[str]) -> dict[str, list[Verdict]]:
    panel, spelling, unmatched = defaultdict(list), dict[str, str](), list[Unit]()
    for judge, verdict in said:
        if found := units.matching(verdict, are_items, file):
            panel[spelling.setdefault(judge.casefold(), judge)].append(found)
        else:
            unmatched.append(verdict.unit)
    if not panel:
        raise InputError(units.why_none_matches(file, unmatched))
    if unmatched:
        left_out = counted(len(unmatched), "answer")
        notes.append(f"{file}: left out {left_out} on what raters were not given, such as {words(unmatched[0])}.")
    if strangers := sorted({one for unit in unmatched for one in unit[2:] if one.casefold() not in units.systems}):
        notes.append(f"{file}: raters had no system named {listed(strangers)}.")
    answers = {(judge, one.unit, one.key, one.left, one.value) for judge, own in panel.items() for one in own}
    if repeats := sum(times > 1 for times in Counter(answer[:-1] for answer in answers).values()):
        differing = counted(repeats, "pair or output has", "pairs or outputs have")
        notes.append(
            f"{file}: {differing} differing answers by one judge. Verdicts count as a tie, scores by their mean."
        )
    return panel
