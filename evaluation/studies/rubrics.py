"""Changes a study's rubric: freely until the first rating, and after that in its wording alone."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count
from django.shortcuts import get_object_or_404

from evaluation.collecting import changes, places
from evaluation.display.names import is_plain
from evaluation.models import Rating, Study, TaskKind
from evaluation.questions.answers import lead_margin, unchanged
from evaluation.questions.base import Question
from evaluation.questions.rubric import Rubric, stored_rubric
from evaluation.studies import attention, shown_texts
from evaluation.studies.lifecycle import assignments_in, has_ratings
from evaluation.studies.options import check_options
from groundhog_common.errors import InputError
from groundhog_common.text import listed
from groundhog_common.web import sql
from groundhog_common.web.pacing import Walk

LOCKED = (
    "Nothing was saved: the rubric cannot change once there is a rating, except in the wording of its instructions "
    "and questions. Copy the study to try another design."
)


class Version(NamedTuple):
    version: int
    rubric: Rubric
    since: datetime
    replaced_at: datetime | None
    ratings: int  # of the study's own tasks, whether or not they count


def versions(study: Study) -> list[Version]:
    """The oldest first, and the present one last."""
    main = Rating.objects.filter(assignment__study=study, assignment__task__kind=TaskKind.MAIN)
    ratings = dict(main.values_list("rubric_version").annotate(Count("pk")))
    found, since = [], study.created_at
    for old in study.earlier_rubrics.order_by("version"):
        found.append(Version(old.version, old.rubric, since, old.replaced_at, ratings.get(old.version, 0)))
        since = old.replaced_at
    return [*found, Version(study.rubric_version, study.rubric, since, None, ratings.get(study.rubric_version, 0))]


def names_warning(rubric: Rubric, sources: Mapping[str, Mapping[str, Any]], hide: Sequence[str]) -> str:
    """Names are hidden in the outputs, but raters read the rubric as it was written. Empty if it has none."""
    found = names_in([rubric.instructions, *words_of(rubric.questions)], sources, hide)
    if not found:
        return ""
    return f"The instructions or questions name {found}. Raters read them as written, so this may give a system away."


def words_of(questions: Sequence[Question]) -> list[str]:
    texts: list[str] = []
    for question in questions:
        texts += [question.name, question.text]
        for field in ("labels", "grades", "options"):
            if isinstance(words := getattr(question, field, None), tuple):
                texts += words
    return texts


def names_in(texts: Sequence[str], sources: Mapping[str, Mapping[str, Any]], hide: Sequence[str]) -> str:
    """Listed for a message."""
    text = "\n".join(texts)
    names = [text[start:end] for start, end in shown_texts.display_for(sources, hide).blinder.names_in(text, "")]
    # In a reply, a name such as "tern" may be an ordinary word. Here it is worth a warning.
    names += [
        system
        for system in sources
        if not is_plain(system) and re.search(rf"(?<!\w){re.escape(system)}(?!\w)", text, re.IGNORECASE)
    ]
    return listed(list({name.casefold(): name for name in names}.values()))


def missing_part(part: str) -> str:
    return f"The design shows each item's {part}, and no column has that role."


def warnings(study: Study, rubric: Rubric) -> list[str]:
    """About `rubric` as that of a stored study."""
    names = names_warning(rubric, study.sources(), study.hide)
    absent = [part for part in rubric.show if not study.items.filter(practice=False).exclude(**{part: ""}).exists()]
    return [*map(missing_part, absent), *([names] if names else [])]


def change_rubric(pk: int, rubric: Rubric, seen_version: int | None = None) -> Study:
    """`seen_version` is the one that the admin's page showed, which keeps a stale tab from undoing a change."""
    wanted = get_object_or_404(Study, pk=pk)
    makes_checks = rubric.outputs == wanted.rubric.outputs and rubric != wanted.rubric and not has_ratings(wanted)
    wanted.rubric_fields = rubric.as_dict()
    checks = attention.checks_for(wanted) if makes_checks else None
    with changes.locked(pk=pk) as study:
        old = study.rubric
        if rubric == old:
            return study
        if seen_version not in (None, study.rubric_version):
            raise InputError("Nothing was saved: the rubric has been changed since this page was opened.")
        if rubric.outputs != old.outputs:
            raise InputError(
                f"Nothing was saved: this study's tasks have {'two outputs' if old.outputs == 2 else 'one output'} "
                "each. For the other kind of design, make a new study from the files."
            )
        other_questions = rubric.without_wording() != old.without_wording()
        if other_questions and has_ratings(study):
            raise InputError(LOCKED)
        study.earlier_rubrics.create(version=study.rubric_version, rubric_fields=study.rubric_fields)
        study.rubric_fields = rubric.as_dict()
        study.rubric_version += 1
        if other_questions:
            study.questions_since = study.rubric_version
            drop_outdated_practice_answers(study, old)
        if not has_ratings(study):
            attention.replace_checks(study, attention.checks_for(study) if checks is None else checks)
        check_options(study, study.systems.count(), has_checks=study.tasks.filter(kind=TaskKind.CHECK).exists())
        places.save_changes(study, "rubric_fields", "rubric_version", "questions_since")
        return study


def drop_outdated_practice_answers(study: Study, old: Rubric) -> None:
    """They would be shown again under labels that they were not given for."""
    new = study.rubric
    for task in study.tasks.filter(kind=TaskKind.PRACTICE):
        task.expected = unchanged(task.expected or {}, old, new)
        task.save(update_fields=["expected"])
    outdated = changes.walk("outdated-practice", assignments_in(study), old_rubric=old.as_dict())
    changes.begin(study, "Changing the questions", [outdated])


def drop_some_outdated_answers(study: Study, walk: Walk, old_rubric: dict[str, Any]) -> None:
    old, new = stored_rubric(old_rubric), study.rubric
    given = Rating.objects.filter(assignment__in=walk.next(study.assignments.all()))
    for rating in given.filter(rubric_version__lt=study.questions_since):
        rating.answers = unchanged(rating.answers, old, new)
        rating.preference = lead_margin(rating.answers, new)
        sql.update(rating, "answers", "preference")
