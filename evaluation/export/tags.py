"""The further columns of a study's files, as columns of its export."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evaluation.importing.ratings.roles import OWN_NAMES, ROLES
from evaluation.importing.words import PEOPLE_WORDS, words_of
from evaluation.models import Study
from groundhog_common import limits
from groundhog_common.files import folded

NAMES = {folded(name) for name in ("name", "full name", "first name", "last name", "real name", "surname")}
PERSONAL_WORDS = ("mail", "respondent", "prolific", "phone", "telephone", "addres", "ip")  # without a last s


class TagColumn(NamedTuple):
    heading: str
    tag: str
    system: str = "system_a"  # whose value it has, where systems differ in it

    def cell(self, rating: Mapping[str, Any]) -> str:
        value = rating["tags"].get(self.tag, "")
        return value if isinstance(value, str) else value.get(rating[self.system], "")


def tag_columns(study: Study, own: Iterable[str], *, to_publish: bool) -> list[TagColumn]:
    """`own` are the export's other columns. A tag that may name a person is not published."""
    by_system: dict[str, bool] = {}
    for tags in study.items.exclude(tags={}).values_list("tags", flat=True).iterator():
        for tag, value in tags.items():
            by_system[tag] = by_system.get(tag, False) or not isinstance(value, str)
    own = list(own)
    taken, columns = {*own, *OWN_NAMES, *ROLES}, []
    for tag in sorted(by_system):
        if to_publish and may_name_a_person(tag):
            continue
        sides = (
            {"_a": "system_a", "_b": "system_b"} if by_system[tag] and study.rubric.outputs == 2 else {"": "system_a"}
        )
        # `analyze` would take NAME_range for a sign of a scale.
        heading = f"{tag}_tag" if folded(tag).endswith("_range") else tag
        while any(folded(heading + side) in taken for side in sides):
            heading = f"tag_{heading}"
        taken.update(folded(heading + side) for side in sides)
        columns += [TagColumn(heading + side, tag, system) for side, system in sides.items()]
    return columns[: limits.COLUMNS - len(own) - 1]  # so that `analyze` can read the export


def may_name_a_person(tag: str) -> bool:
    words = [word.removesuffix("s").removesuffix("id").removesuffix("name") for word in words_of(tag)]
    return folded(tag) in NAMES or not {*PEOPLE_WORDS, *PERSONAL_WORDS}.isdisjoint(words)
