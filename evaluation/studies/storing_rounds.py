"""Stores what adding.py has worked out."""

from collections import Counter

from django.db.models import F

from evaluation.collecting import places, stopping
from evaluation.models import Item, Output, Study
from evaluation.stats.design import MORE_DIALOGUES, NEW_SYSTEMS
from evaluation.studies import drafts, growing_contests, rounds
from evaluation.studies.adding import Addition


def store(addition: Addition, seen: int | None = None) -> None:
    """All or nothing. `seen` is the number of rounds that the admin's page showed."""
    with places.locked(pk=addition.study.pk) as study:
        rounds.check_can_begin(study, seen)
        rounds.check_can_begin(study, addition.study.round_count)
        number = study.round_count + 1
        store_texts(addition)
        if addition.growth:
            kind = NEW_SYSTEMS if addition.new_systems else MORE_DIALOGUES
            rounds.begin(study, kind, len(addition.growth.stand_ins))
            growing_contests.store(study, addition.growth)
        else:
            rounds.seal_those_ended(study)
            store_tasks(study, addition)
        names = [system.name for system in addition.new_systems]
        study.rounds.filter(number=number).update(systems=names, shown_before=addition.shown_before)
        study.report += [f"Round {number}: {note}" for note in addition.notes]
        places.save_changes(study, "task_count", "places", "report")
        rounds.open_again(study)
        stopping.stop_if_decided(study)


def store_tasks(study: Study, addition: Addition) -> None:
    for kind, tasks in addition.tasks.items():
        drafts.append_tasks(study, tasks, rounds.begin(study, kind, len(tasks)))
    counts = Counter(output.system.pk for task in addition.all_tasks for output in task.outputs if output.system)
    for system, count in counts.items():
        study.systems.filter(pk=system).update(task_count=F("task_count") + count)


def store_texts(addition: Addition) -> None:
    drafts.insert(addition.new_systems)
    drafts.insert([rows.item for rows in addition.rows.values() if rows.item.pk is None])
    drafts.insert([output for output in drafts.outputs_of(addition.rows.values()) if output.pk is None])
    items = {row for row in addition.changed if isinstance(row, Item)}
    Item.objects.bulk_update(items, ["tags", "blinded", "position"], batch_size=200)
    outputs = [row for row in addition.changed if isinstance(row, Output)]
    Output.objects.bulk_update(outputs, ["shown", "shown_conversation"], batch_size=200)
