"""Stores what adding.py has worked out."""

import json
from collections import Counter
from collections.abc import Iterator

from django.db.models import F

from evaluation.collecting import changes, places
from evaluation.models import Step, System
from evaluation.stats.design import MORE_DIALOGUES, NEW_SYSTEMS
from evaluation.studies import rounds, writing
from evaluation.studies.adding import Addition


def store(addition: Addition, seen: int | None = None) -> None:
    """All or nothing. `seen` is the number of rounds that the admin's page showed."""
    rounds.check_can_begin(addition.study, seen)
    sealing = rounds.Sealing(addition.study.pk, wanted=not addition.growth)
    counts = Counter(system for task in addition.all_tasks for system in task.systems)
    with changes.prepared(addition.study, "Adding a round", steps(addition, sealing)) as study:
        rounds.check_can_begin(study, addition.study.round_count)
        sealing.begin(study)
        number = study.round_count + 1
        System.objects.bulk_create(addition.new_systems)
        if addition.growth:
            rounds.begin(study, NEW_SYSTEMS if addition.new_systems else MORE_DIALOGUES, len(addition.growth.stand_ins))
        for kind, tasks in addition.tasks.items():
            rounds.begin(study, kind, len(tasks))
        for name, count in counts.items():
            study.systems.filter(name=name).update(task_count=F("task_count") + count)
        study.rounds.filter(number=number).update(systems=[system.name for system in addition.new_systems])
        study.report += [f"Round {number}: {note}" for note in addition.notes]
        places.save_changes(study, "report")


def steps(addition: Addition, sealing: rounds.Sealing) -> Iterator[Step]:
    """Raters go on meanwhile, so every text is ready before anything can lead to it."""
    study, pool, shown, anew = sealing.study, addition.pool, addition.shown, addition.anew
    number, positions, growth = study.round_count + 1, addition.positions, addition.growth
    yield from sealing.steps()
    yield from writing.changed_output_steps(((pool[key], system) for key, system in anew.outputs), shown)
    yield from writing.changed_item_steps((pool[key] for key in addition.changed_items()), shown, positions)
    yield from writing.item_steps((pool[key] for key in pool if key not in addition.stored), shown, positions)
    yield from writing.output_steps(addition.new_outputs(), shown)
    yield from writing.in_steps("shown-before", ([json.dumps(text)] for text in anew.before), in_round=number)
    if growth:
        yield from writing.matchup_steps(growth.meetings, len(positions))
    # Any stand-in may become any pair, so all are of one round.
    by_round = {1: growth.stand_ins} if growth else dict(enumerate(addition.tasks.values(), number))
    start = 0
    for in_round, tasks in by_round.items():
        facts = addition.facts[start : start + len(tasks)]
        yield from writing.task_steps(study, tasks, facts, range(len(tasks)), in_round, study.task_count + start)
        start += len(tasks)
    yield changes.step("open-again")
