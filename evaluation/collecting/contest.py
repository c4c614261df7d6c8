"""Chooses the pairs of a study that finds the best. Call these under the study's lock.

The study has a task for all of its budget from the start, so places, shares and a rater's progress work as in any
other. Each is a stand-in until a rater is about to get it, and only then is its pair chosen.
"""

import numpy as np
from django.db.models import Exists, OuterRef, Q

from evaluation.collecting import places, queries
from evaluation.models import Item, Matchup, Output, Study, Task
from evaluation.stats.best import Contest, Record


def contest_of(study: Study) -> tuple[Contest, list[int]]:
    """With the id of each of its systems."""
    systems = queries.system_ids(study)
    a, b, chosen, possible, *record = np.array(queries.matchups(study), float).T
    contest, pairs = Contest(len(systems)), np.searchsorted(systems, np.array([a, b]))
    contest.plan(pairs[0], pairs[1], chosen, possible)
    contest.enter(pairs[0], pairs[1], Record(*record))
    return contest, systems


def remaining_names(study: Study) -> list[str]:
    contest, systems = contest_of(study)
    still_in = study.systems.filter(pk__in=[systems[number] for number in contest.remaining()])
    return list(still_in.order_by("pk").values_list("name", flat=True))


def review(study: Study) -> bool:
    """Returns whether it is decided. Stand-ins have places only for as long as there is a pair to choose."""
    contest, _ = contest_of(study)
    if contest.next_pair():
        places.restore_stand_ins(study)
    else:
        places.withdraw_stand_ins(study)
    return contest.is_decided()


def choose_pair(study: Study, task: Task) -> None:
    """If the task is a stand-in."""
    if not task.stand_in:
        return
    contest, systems = contest_of(study)
    # A late rating may have begun to count since the last review. The rater must get some pair all the same.
    pair = contest.next_pair() or contest.pair_among(range(len(systems)))
    assert pair is not None  # the budget is never more than all systems can have
    both = [systems[number] for number in pair]
    matchup = study.matchups.get(a__in=both, b__in=both)
    item, steps = next_item(matchup)
    task.item, matchup.chosen, matchup.cursor = item, matchup.chosen + 1, steps + 1
    matchup.save(update_fields=["chosen", "cursor"])

    outputs = {output.system_id: output for output in item.outputs.filter(system__in=both)}
    task.a, task.b = outputs[matchup.a_id], outputs[matchup.b_id]
    task.compare_outputs()
    task.stand_in, task.matchup = False, matchup
    task.save(update_fields=["item", "a", "b", "identical", "longer", "stand_in", "matchup"])
    contest.plan(*pair, matchup.chosen, matchup.possible)
    if not contest.next_pair():
        places.withdraw_stand_ins(study)


def next_item(matchup: Matchup) -> tuple[Item, int]:
    """With its place on the two systems' way through the items, which no rating can change."""
    items = Item.objects.filter(study=matchup.study_id, position__isnull=False).order_by("position")
    for system in (matchup.a_id, matchup.b_id):
        items = items.filter(Exists(Output.objects.filter(item=OuterRef("pk"), system=system)))
    items = items.exclude(Exists(matchup.tasks.filter(item=OuterRef("pk"))))
    start, lap = matchup.start, matchup.lap
    stretches = (  # each with what turns a position into steps
        (Q(position__gte=start, position__lt=lap), -start),
        (Q(position__lt=start), lap - start),
        (Q(position__gte=lap), 0),
    )
    for stretch, shift in stretches:
        item = items.filter(stretch, position__gte=matchup.cursor - shift).first()
        if item and item.position is not None:
            return item, item.position + shift
    return items[0], matchup.cursor  # one that they had passed before a missing reply was added
