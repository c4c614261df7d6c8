"""Takes a rater's ratings out of the results, by the admin's word or by the study's rule. Call it under the lock."""

from django.db.models import Value

from evaluation.collecting import changes, checks, places
from evaluation.models import ExclusionEvent, Rater, Study, Task
from evaluation.models.reasons import ExclusionCategory
from groundhog_common.text import counted
from groundhog_common.web.pacing import PORTION, Walk

BY_RULE = "the study's rule"  # no admin's name has a space


def record(study: Study, rater: Rater, reason: str, by: str, category: str) -> None:
    """An empty reason undoes an exclusion. Ratings are never deleted."""
    rater.exclusion = reason
    rater.save(update_fields=["exclusion"])
    ExclusionEvent.objects.create(rater=rater, reason=reason, category=category, by=by)
    if reason:
        places.release_all_of(study, [rater.pk])
    steps = [changes.walk("settle-rater", rater.served, pk=rater.pk), changes.step("decide-again")]
    changes.begin(study, "Excluding a rater" if reason else "Including a rater again", steps)
    rater.refresh_from_db(fields=["cursor"])


def settle_some(study: Study, walk: Walk, pk: int) -> None:
    if rater := study.raters.filter(pk=pk).first():
        tasks = Task.objects.filter(assignments__in=some_assignments(rater, walk))
        places.settle(study, tasks, restored=None if rater.exclusion else rater)
    else:
        walk.ended = True


def some_assignments(rater: Rater, walk: Walk) -> list[int]:
    """Few enough that their tasks can be settled in one turn."""
    return walk.next(rater.assignments.all(), "number", places.weight_in_settling("task__needed"))


def apply_rule(study: Study, rater: Rater) -> None:
    """After a check was answered or corrected. A closed study's results must not move, and an admin's word stands."""
    if not study.exclude_after or study.ended:
        return
    breaks_it = checks.failures(rater) >= study.exclude_after
    if breaks_it != bool(rater.exclusion) and not rater.exclusion_events.exclude(by=BY_RULE).exists():
        reason = f"Failed {counted(study.exclude_after, 'attention check')}" if breaks_it else ""
        record(study, rater, reason, BY_RULE, ExclusionCategory.FAILED_CHECKS)


def apply_rule_to_some(study: Study, walk: Walk) -> None:
    """For answers that came while the study was closed."""
    # Each may be excluded, and give up a share.
    for rater in Rater.objects.filter(pk__in=walk.next(study.raters.all(), weight=Value(PORTION // 4))):
        apply_rule(study, rater)
