"""Stores items, outputs, matchups and tasks, for a new study and a later round alike.

Each kind has a function that makes steps of plain rows, which name an item by its key and a system by its name, and
an action that stores one such step. See collecting/changes.py.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evaluation.collecting import changes, places
from evaluation.importing.content import Content, plain_text
from evaluation.models import Item, Matchup, Output, ShownBefore, Step, Study, Task, TaskKind
from evaluation.studies import planning
from evaluation.studies.pool import Chosen, Pooled
from evaluation.studies.shown_texts import Facts, ShownTexts
from groundhog_common.sampling import draw
from groundhog_common.web import sql
from groundhog_common.web.pacing import PORTION, portions, weight_of_cells

Rows = Sequence[Sequence[Any]]
INSERTED_AT_A_TIME = 1500
SCENE = ("title", "grounding", "reference", "answers", "speaker", "turns")
CHANGING_IN_ITEM = ("tags", "blinded", "position")


def in_steps(action: str, rows: Iterable[Sequence[Any]], most: int = INSERTED_AT_A_TIME, **more: Any) -> Iterator[Step]:
    return (changes.step(action, rows=some, **more) for some in portions(rows, weight_of_cells, most))


def item_steps(items: Iterable[Pooled], shown: ShownTexts, positions: Mapping[str, int]) -> Iterator[Step]:
    def row(item: Pooled) -> tuple[Any, ...]:
        scene = item.scene
        texts = scene.title, scene.grounding, scene.reference, scene.answers, scene.speaker, json.dumps(scene.turns)
        return item.key, item.dialogue, *texts, *changing_cells(item, shown, positions)

    return in_steps("items", map(row, items))


def changed_item_steps(items: Iterable[Pooled], shown: ShownTexts, positions: Mapping[str, int]) -> Iterator[Step]:
    return in_steps("shown-items", ((item.key, *changing_cells(item, shown, positions)) for item in items), PORTION)


def changing_cells(item: Pooled, shown: ShownTexts, positions: Mapping[str, int]) -> tuple[Any, ...]:
    blinded = shown.scenes.get(item.key)
    return (
        json.dumps(item.tags) if item.tags else "{}",
        json.dumps(vars(blinded)) if blinded else None,
        positions.get(item.key),
    )


def add_items(study: Study, rows: Rows) -> None:
    sql.insert_many(Item, ("key", "dialogue", *SCENE, *CHANGING_IN_ITEM), rows, study_id=study.pk, practice=False)


def change_items(study: Study, rows: Rows) -> None:
    items = item_ids(study, rows)
    for key, *cells in rows:
        sql.execute(
            'UPDATE evaluation_item SET tags = %s, blinded = %s, "position" = %s WHERE id = %s', *cells, items[key]
        )


def output_steps(outputs: Iterable[tuple[Pooled, str]], shown: ShownTexts) -> Iterator[Step]:
    def row(item: Pooled, system: str) -> tuple[Any, ...]:
        seen = shown.content(item, system) if shown.has(item.key, system) else ""
        return item.key, system, *cells_of(item.contents[system]), *cells_of(seen)

    return in_steps("outputs", (row(*output) for output in outputs))


def changed_output_steps(outputs: Iterable[tuple[Pooled, str]], shown: ShownTexts) -> Iterator[Step]:
    rows = ((item.key, system, *cells_of(shown.content(item, system))) for item, system in outputs)
    return in_steps("shown-outputs", rows, PORTION)


def cells_of(content: Content) -> tuple[str, str | None]:
    """As `Output.of` gives them."""
    return (content, None) if isinstance(content, str) else (plain_text(content), json.dumps(vars(content)))


def add_outputs(study: Study, rows: Rows) -> None:
    items, systems = item_ids(study, rows), system_ids(study)
    columns = ("item_id", "system_id", "text", "conversation", "shown", "shown_conversation")
    sql.insert_many(Output, columns, [(items[key], systems[name], *cells) for key, name, *cells in rows])


def change_outputs(study: Study, rows: Rows) -> None:
    items, systems = item_ids(study, rows), system_ids(study)
    statement = "UPDATE evaluation_output SET shown = %s, shown_conversation = %s WHERE item_id = %s AND system_id = %s"
    for key, name, *cells in rows:
        sql.execute(statement, *cells, items[key], systems[name])


def matchup_steps(meetings: Mapping[tuple[str, str], int], items: int) -> Iterator[Step]:
    """`meetings` are how many more each two systems can have, on a contest's `items`."""
    return in_steps("matchups", ((*pair, times) for pair, times in meetings.items()), PORTION // 2, items=items)


def add_matchups(study: Study, rows: Rows, items: int) -> None:
    places.save_changes(study)
    systems = system_ids(study)
    for a, b, times in rows:
        statement = """UPDATE evaluation_matchup SET possible = possible + %s, revision = %s
            WHERE a_id = %s AND b_id = %s RETURNING id"""
        if not sql.fetch(statement, times, study.revision, systems[a], systems[b]):
            # Each starts somewhere else. Otherwise the leader's reply would come again and again, and give it away.
            way = {"lap": items, "start": draw(study.seed, a, b) % items}
            pair = {"a_id": systems[a], "b_id": systems[b]}
            sql.insert(Matchup(study=study, possible=times, revision=study.revision, **pair, **way))


def task_steps(
    study: Study,
    tasks: Sequence[Chosen],
    facts: Sequence[Facts],
    places_in_round: Sequence[int],
    in_round: int,
    start: int,
) -> Iterator[Step]:
    """The first three have an entry for each task. The round's first position is `start`."""
    dialogues, systems = [known.dialogue for known in facts], [task.systems for task in tasks]
    sizes = planning.places_for(study, places_in_round, dialogues, systems)
    rows = (
        (*task, start + place, known.identical, known.longer, *size)
        for task, known, place, size in zip(tasks, facts, places_in_round, sizes, strict=True)
    )
    return (changes.step("tasks", rows=some, in_round=in_round) for some in portions(rows, most=INSERTED_AT_A_TIME))


def add_tasks(study: Study, rows: Rows, in_round: int) -> None:
    items, systems = item_ids(study, rows), system_ids(study)
    outputs = output_ids({(items[key], systems[name]) for key, names, *_ in rows for name in names})
    same = {
        **{"study_id": study.pk, "round_id": study.rounds.values_list("pk", flat=True).get(number=in_round)},
        **{"kind": TaskKind.MAIN.value, "stand_in": study.find_best, "filled": 0, "feedback": ""},
    }
    tasks = []
    for key, names, position, identical, longer, needed, planned in rows:
        item = items[key]
        a, b = outputs[item, systems[names[0]]], outputs[item, systems[names[1]]] if names[1:] else None
        tasks.append((position, item, a, b, identical, longer, needed, needed, planned))
        study.places += needed
    own = ("position", "item_id", "a_id", "b_id", "identical", "longer", "needed", "free", "planned")
    sql.insert_many(Task, own, tasks, **same)
    study.task_count += len(tasks)
    places.save_changes(study, "task_count", "places")


def add_shown_before(study: Study, rows: Rows, in_round: int) -> None:
    sql.insert_many(ShownBefore, ["text"], rows, round_id=study.rounds.get(number=in_round).pk)


def item_ids(study: Study, rows: Rows) -> dict[str, int]:
    """By the key that each row starts with."""
    keys = {row[0] for row in rows}
    statement = f"""SELECT "key", id FROM evaluation_item
        WHERE study_id = %s AND NOT practice AND "key" IN {sql.blanks(len(keys))}"""
    return dict(sql.fetch(statement, study.pk, *keys))


def system_ids(study: Study) -> dict[str, int]:
    return dict(study.systems.values_list("name", "pk"))


def output_ids(wanted: set[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """By the ids of their item and system."""
    statement = f"""SELECT o.item_id, o.system_id, o.id FROM (VALUES {", ".join(["(%s, %s)"] * len(wanted))}) AS wanted
        CROSS JOIN evaluation_output o WHERE o.item_id = wanted.column1 AND o.system_id = wanted.column2"""
    return {(item, system): pk for item, system, pk in sql.fetch(statement, *(pk for both in wanted for pk in both))}
