"""A methods paragraph, written from a study's facts."""

from itertools import pairwise

from django.db.models import Count

from evaluation.export import methods_further as further
from evaluation.export.methods_analysis import analysis_sentences
from evaluation.export.methods_raters import exclusion_sentences, joining_sentences
from evaluation.models import Rating, Study, TaskKind
from evaluation.questions.base import BOTH, Question
from evaluation.questions.preference import Preference
from evaluation.questions.rubric import Rubric
from evaluation.stats.analysis import Results
from evaluation.stats.design import Design
from evaluation.stats.wording import after_the_end
from evaluation.studies import planning
from evaluation.studies.completion import skipped
from evaluation.studies.rounds import planned_rounds
from groundhog_common.text import counted, listed


def methods_paragraph(study: Study, results: Results) -> str:
    design = results.design
    not_applicable = any(question.offers_not_applicable for question in study.rubric.questions)
    sentences = [
        *design_sentences(study, design),
        *question_sentences(study.rubric, design),
        *wording_sentences(study),
        *joining_sentences(study),
        *conduct_sentences(study, design),
        *exclusion_sentences(study),
        after_the_end(design),
        *further.round_sentences(study, results),
        *analysis_sentences(results, not_applicable=not_applicable),
        *further.slice_sentences(results),
        *further.judge_sentences(study, results),
    ]
    return " ".join(filter(None, sentences))


def design_sentences(study: Study, design: Design) -> list[str]:
    rubric, systems = study.rubric, [system.name for system in study.systems.order_by("pk")]
    named = f"{counted(len(systems), 'system')} ({listed(systems, 10)})"
    nouns = "replies or whole conversations" if design.noun == "output" else design.nouns
    scene = "the dialogue and " if design.noun == "reply" else ""
    if design.outputs == 2:
        opening = f"We compared {named} in a blinded pairwise evaluation with GroundHog."
        tasks = f"{counted(study.task_count, 'pair')} of {nouns}"
        if study.find_best:
            tasks = f"a budget of {tasks} and used {study.tasks.filter(filled__gt=0).count():,}"
        seen = f"{scene}two {nouns} without system names, on random sides that were balanced for each rater"
    else:
        opening = f"We evaluated {named} in a blinded study with GroundHog."
        tasks = counted(study.task_count, design.noun, nouns)
        seen = f"{scene}one {design.noun} at a time, without its system's name"
        if len(systems) > 1:
            seen += "; as far as the open tasks allowed, each rater was given the same share of every system's tasks"
    twice = planned_twice(study)
    beside = {"reference": "a reference answer", "grounding": "a fact"}
    shown = [beside[field] for field in rubric.show if study.items.exclude(**{field: ""}).exists()]
    return [
        opening,
        f"The design followed {rubric.based_on}, in our own words." if rubric.based_on else "",
        f"The study had {tasks}, sampled and ordered with seed {study.seed}, each planned for "
        f"{counted(study.ratings_per_pair, 'rating')}"
        + (f", and {twice:,} of them for a second by another rater." if twice else "."),
        f"Raters saw {seen}.",
        "In a conversation, the judged speaker's turns were marked." if design.noun != "reply" else "",
        f"Where an item had {' or '.join(shown)}, it was shown too." if shown else "",
    ]


def planned_twice(study: Study) -> int:
    if study.find_best:
        return study.tasks.filter(needed=2, filled__gt=0).count() if study.percent_twice else 0
    return sum(planning.rated_twice(study, one.size) for one in planned_rounds(study))


def question_sentences(rubric: Rubric, design: Design) -> list[str]:
    def described(questions: list[Question]) -> str:
        """Questions that take the same answers are named together."""
        by_answers: dict[str, list[str]] = {}
        for question in questions:
            by_answers.setdefault(question.summary(), []).append(question.name)
        return "; ".join(f"{', '.join(names)} ({answers})" for answers, names in by_answers.items())

    once: list[Question] = [q for q in rubric.questions if q.about == BOTH and not isinstance(q, Preference)]
    each: list[Question] = [q for q in rubric.questions if q.about != BOTH]
    return [
        *map(preference_sentence, rubric.preferences),
        f"For each {design.noun} they answered: {described(each)}." if each else "",
        f"For each pair they answered: {described(once)}." if once else "",
        f"The primary question was {design.primary.name}." if len(rubric.candidates) > 1 else "",
    ]


def preference_sentence(question: Preference) -> str:
    asked = f"“{question.text}”" if question.text else f"for their preference on {question.name}"
    return f"They were asked {asked} ({question.summary()})."


def versions(study: Study) -> dict[int, Rubric]:
    """The wordings of the questions that the study now has, the earliest first."""
    earlier = study.earlier_rubrics.filter(version__gte=study.questions_since).order_by("version")
    return {one.version: one.rubric for one in earlier} | {study.rubric_version: study.rubric}


def ratings_by_version(study: Study) -> dict[int, int]:
    counting = Rating.objects.filter(assignment__study=study, counted=True)
    return dict(counting.values_list("rubric_version").annotate(Count("pk")).order_by())


def wording_sentences(study: Study) -> list[str]:
    if study.rubric_version == study.questions_since:
        return []
    rubrics, counts = versions(study), ratings_by_version(study)
    used = [version for version in rubrics if version >= min(counts, default=study.rubric_version)]
    if len(used) < 2:
        return []
    parts = [f"{counted(counts.get(used[0], 0), 'rating was', 'ratings were')} given under version {used[0]}"]
    for before, version in pairwise(used):
        changes = what_changed(rubrics[before], rubrics[version])
        parts.append(f"{counts.get(version, 0):,} under version {version}, which changed {changes}")
    return [f"The wording was corrected after rating began: {'; '.join(parts)}."]


def what_changed(old: Rubric, new: Rubric) -> str:
    changes = ["the instructions"] if old.instructions != new.instructions else []
    for before, after in zip(old.questions, new.questions, strict=True):
        if before.text != after.text:
            changes.append(f"{after.name} from “{before.text}” to “{after.text}”")
    return " and ".join(changes) or "nothing that raters saw"


def conduct_sentences(study: Study, design: Design) -> list[str]:
    task = study.rubric.task_noun
    checks = study.assignments.filter(task__kind=TaskKind.CHECK, rating__isnull=False).count()
    skips, missing = skipped(study).count(), study.places - study.places_filled
    sentences = []
    if study.tasks.filter(identical=True, stand_in=False).exists():
        sentences.append(f"Two identical {design.nouns} were shown once and counted as equal.")
    if study.practice_count:
        sentences.append(f"Raters began with {counted(study.practice_count, f'practice {task}')}, not analysed.")
    if checks:
        sentences.append(f"Raters answered {counted(checks, 'attention check')}, not analysed.")
    if skips and (study.find_best or study.round_count > 1):
        sentences.append(f"Raters skipped a {task} {counted(skips, 'time')}.")
    elif skips:
        sentences.append(
            f"Raters skipped a {task} {counted(skips, 'time')}, and {missing:,} of the {study.places:,} planned "
            "ratings are missing."
        )
    return sentences
