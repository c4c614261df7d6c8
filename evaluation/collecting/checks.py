"""Serves attention checks, at places that the rater cannot foresee."""

from evaluation.collecting import queries
from evaluation.models import AssignmentState, Rater, Study, Task
from groundhog_common.sampling import draw


def due_check(study: Study, rater: Rater, next_task: Task) -> Task | None:
    """One in each block of tasks. Never first, since a rater's first task is where they learn the task."""
    if not study.check_every or not rater.rated:
        return None
    block, place = divmod(rater.rated, study.check_every)
    if rater.checks_served > block or place < draw(rater.pk, study.created_at, block) % study.check_every:
        return None
    if check := least_familiar_check(rater, next_task):
        rater.checks_served = block + 1
    return check


def due_in_share(study: Study, rater: Rater, next_task: Task) -> Task | None:
    """A share has a fixed number, one in each of as many equal parts. A check that was skipped is replaced."""
    done, share = rater.answered - rater.rated, rater.share or 0
    if not owed(rater) or not rater.rated:
        return None
    start, end = (part * share // rater.share_checks for part in (done, done + 1))
    if rater.rated < start + draw(rater.pk, study.created_at, done) % (end - start):
        return None
    return least_familiar_check(rater, next_task)


def owed(rater: Rater) -> int:
    """How many of their share's checks the rater has not answered."""
    return max(rater.share_checks - (rater.answered - rater.rated), 0)


def failures(rater: Rater) -> int:
    """Wrong answers; and once a share has ended, skipped checks that no answered one replaced."""
    met = queries.checks_met(rater)
    wrong = sum(check.passed is not None and not check.passed for check in met)
    if not (rater.outcome and owed(rater)):
        return wrong
    last_answered = max((check.number for check in met if check.state == AssignmentState.RATED), default=0)
    skipped = sum(check.state == AssignmentState.SKIPPED and check.number > last_answered for check in met)
    return wrong + min(owed(rater), skipped)


def least_familiar_check(rater: Rater, next_task: Task | None) -> Task | None:
    """A thread that comes twice gives a check away. So it is one that the rater has not seen, or else the one that they
    saw longest ago, and never that of the task just before or after. With no task left, any will do."""
    fitting = {
        pk: last_seen or 0
        for pk, dialogue, last_seen in queries.checks_to_do(rater)
        if next_task is None or (dialogue != next_task.item.dialogue and last_seen != rater.served)
    }
    return queries.task_with_id(min(fitting, key=fitting.__getitem__)) if fitting else None
