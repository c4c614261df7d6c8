"""The tasks behind a slice."""

from evaluation.models import Study
from evaluation.models.tasks import main_tasks
from evaluation.results import details
from evaluation.results.loading import counted_ratings, design_of
from evaluation.stats.rounds import main_part
from evaluation.stats.slices import grouped


def tasks_in_slice(study: Study, by: str, value: str) -> set[int]:
    """Found as the results find them, since a length's quarters depend on all that was rated."""
    design, (tag,) = design_of(study), details.known_tags(study, [by])
    ratings = main_part(list(details.with_details(study, counted_ratings(study, design))), design)
    wanted = {(rating.item, rating.system_a, rating.system_b) for rating in grouped(ratings, tag).get(value, [])}
    tasks = main_tasks(study)
    rows = tasks.values_list("pk", "item__key", "a__system__name", "b__system__name")
    return {pk for pk, item, a, b in rows if (item, a, b or a) in wanted}
