"""A datasheet's section 4, which is answered once for each question of the rubric."""

from evaluation.export import methods_analysis
from evaluation.export.reporting.checklist import values_of
from evaluation.export.reporting.sheets import Part, Section, entry, paragraph, quoted, still_open
from evaluation.questions.base import BOTH, Question
from evaluation.questions.choice import WithOptions
from evaluation.questions.preference import Preference
from evaluation.questions.scale import Number
from evaluation.stats.agreement import level_of
from evaluation.stats.analysis import Results
from evaluation.stats.design import Measure

SHOWN_AS = {"slider": "A slider.", "ticks": "Tick boxes.", "text": "A box for free text."}
ELICITED_BY = {
    "preference": "Relative quality estimation.",
    "scale": "A direct rating on a scale.",
    "slider": "A direct rating on a scale.",
    "choice": "Classification of outputs.",
    "ticks": "Classification of outputs.",
    "text": "Qualitative feedback.",
}
NOT_ANALYSED = "None: the answers were not analysed by GroundHog."


def criterion_section(number: int, question: Question, results: Results) -> Section:
    measure, design = question.measure(), results.design
    beside = ", though its pair was in view" if design.outputs == 2 else ""
    mode = (
        "Relative: two outputs were compared."
        if question.about == BOTH
        else f"Absolute: each output by itself{beside}."
    )
    entries = [
        entry("4.2.2", "Absolute or relative", mode),
        entry("4.3.1", "Name", question.name),
        entry("4.3.2", "Definition", quoted(question.text) if question.text else still_open("its definition.")),
        entry("4.3.3", "Size of the scale", size_of(question)),
        entry("4.3.4", "Values", values_of(question, design)),
        entry("4.3.5", "Presentation", SHOWN_AS.get(question.type, "Options, of which one was chosen.")),
        entry("4.3.7", "Exact wording", quoted(question.text or question.name)),
        entry("4.3.8", "Form of elicitation", ELICITED_BY[question.type]),
        entry("4.3.9", "Aggregation", aggregation(question, measure) if measure else NOT_ANALYSED),
        entry("4.3.10", "Effect size and significance", tests(measure, results) if measure else NOT_ANALYSED),
        entry("4.3.11", "Agreement between raters", agreement(measure, results) if measure else NOT_ANALYSED),
        entry("4.3.12", "Agreement of a rater with themselves", "Not measured: no rater was given a task twice."),
    ]
    return Section(f"4 Criterion {number}: {question.name}", entries)


def size_of(question: Question) -> str:
    if isinstance(question, Preference):
        return f"{len(question.choices())} values."
    if isinstance(question, Number):
        return f"{question.span + 1} values."
    return f"{len(question.options)} options." if isinstance(question, WithOptions) else "Not applicable."


def aggregation(question: Question, measure: Measure) -> str:
    if measure.asked_once:
        return "The answers were summarised over all pairs, and not by system."
    if measure.type == "preference":
        return paragraph(
            [
                "Wins, ties and losses were counted. For the test, each dialogue's ratings were averaged, on a scale "
                "from -1 to 1.",
                "“Both bad” counted as a tie." if measure.both_bad else "",
            ]
        )
    return paragraph(
        [
            "Each option counted as a scale from 0 to 1." if measure.options else "",
            "A system's ratings were averaged in each dialogue, and its score is the mean over the dialogues.",
            "“Not applicable” counted as no answer." if question.offers_not_applicable else "",
        ]
    )


def tests(measure: Measure, results: Results) -> str | Part:
    if not results.ratings:
        return still_open("there are no ratings yet.")
    if measure.asked_once:
        return "None."
    if results.final:
        return methods_analysis.test_sentence(results)
    others = "" if measure == results.design.primary else "None for this criterion."
    return paragraph([others, methods_analysis.early_sentence(results)])


def agreement(measure: Measure, results: Results) -> str:
    values = []
    for scale in measure.scales():
        found = results.agreement.get(scale.key)
        if found and found.alpha is not None:
            name = f"{scale.label} " if measure.options else ""
            values.append(f"{name}{found.alpha:.2f}, over {found.units:,} units with two or more answers")
    if not values:
        return "Not measured: too few outputs had answers from two raters, or the answers did not vary."
    return f"Krippendorff's alpha ({level_of(measure)}): {'; '.join(values)}."
