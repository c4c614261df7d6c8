"""Changes a study's rubric: freely until the first rating, and after that in its wording alone."""

from evaluation.collecting import places
from evaluation.models import Rating, Study, TaskKind
from evaluation.questions.answers import lead_margin, unchanged
from evaluation.questions.rubric import Rubric
from evaluation.studies import attention
from evaluation.studies.lifecycle import has_ratings
from evaluation.studies.options import check_options
from groundhog_common.errors import InputError

LOCKED = (
    "Nothing was saved: the rubric cannot change once there is a rating, except in the wording of its instructions "
    "and questions. Copy the study to try another design."
)


def change_rubric(pk: int, rubric: Rubric, seen_version: int | None = None) -> Study:
    """`seen_version` is the one that the admin's page showed, which keeps a stale tab from undoing a change."""
    with places.locked(pk=pk) as study:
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
            attention.make_checks_again(study)
        check_options(study, study.systems.count(), has_checks=study.tasks.filter(kind=TaskKind.CHECK).exists())
        places.save_changes(study, "rubric_fields", "rubric_version", "questions_since")
        return study


def drop_outdated_practice_answers(study: Study, old: Rubric) -> None:
    """They would be shown again under labels that they were not given for."""
    new = study.rubric
    for task in study.tasks.filter(kind=TaskKind.PRACTICE):
        task.expected = unchanged(task.expected or {}, old, new)
        task.save(update_fields=["expected"])
    for rating in Rating.objects.filter(assignment__study=study):
        rating.answers = unchanged(rating.answers, old, new)
        rating.preference = lead_margin(rating.answers, new)
        rating.save(update_fields=["answers", "preference"])
