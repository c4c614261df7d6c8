"""How well a judge agrees with the raters, in a sentence."""

from evaluation.stats.alt_test import FEWEST_UNITS
from evaluation.stats.design import Design
from evaluation.stats.judges import JudgeResult
from groundhog_common.text import counted

NO_ALT_TEST = f"The alternative annotator test needs raters with {FEWEST_UNITS} or more tasks that another rated too."


def label_of(result: JudgeResult, design: Design) -> str:
    return next(scale.label for scale in design.tested if scale.key == result.question)


def leading(results: list[JudgeResult]) -> list[JudgeResult]:
    """Each judge's first question, which is the primary one if it answers that."""
    first: dict[str, JudgeResult] = {}
    for result in results:
        first.setdefault(result.judge, result)
    return list(first.values())


def leading_sentences(results: list[JudgeResult], design: Design) -> list[str]:
    return [judge_sentence(one, design) for one in leading(results)]


def judge_sentence(result: JudgeResult, design: Design) -> str:
    name, question = result.judge, label_of(result, design)
    unreadable = f" {counted(result.unreadable, 'answer')} of its own could not be read." if result.unreadable else ""
    if not result.units:
        return f"{name} has no usable answer on {question} for anything that raters have answered.{unreadable}"
    if result.agreement is None:
        if result.spearman is None:
            return f"{name} cannot be correlated with {question}: there are too few scores, or they do not vary."
        outputs = counted(result.units, design.noun, design.nouns)
        return f"{name} has a Spearman correlation of {result.spearman:z.2f} with raters on {question}, over {outputs}."
    answers = counted(result.answers, "answer")
    sentence = f"{name} matches {result.agreement:.0%} of the raters' {answers} on {question}"
    if result.raters_agreement is not None:
        own, raters = f"{result.agreement_where_repeated:.0%}", f"{result.raters_agreement:.0%}"
        if own == f"{result.agreement:.0%}":
            sentence += f", where raters match each other {raters} of the time"
        else:
            sentence += f" ({own} of those with a second rater, where raters match each other {raters} of the time)"
    if test := result.alt_test:
        wins = f"{round(test.winning_rate * test.raters)} of {counted(test.raters, 'rater')}"
        sentence += (
            f"; it {'passes' if test.passed else 'fails'} the alternative annotator test, standing in for {wins}"
        )
    sentence += "."
    if result.constant:
        sentence += " It never tells two outputs apart, so that share says nothing for it."
    if result.flips and result.flips > 0.5:
        sentence += f" Of the pairs that it judged in both orders, {result.flips:.0%} changed sides and are ties."
    return sentence + unreadable
