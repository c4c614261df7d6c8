"""The parts of a methods paragraph that only some studies have: a contest, rounds, slices and judges."""

from pathlib import PurePath

from evaluation.judges import stored
from evaluation.models import Judge, Round, Ruling, Study
from evaluation.stats.analysis import Results
from evaluation.stats.best import BETS, Best
from evaluation.stats.design import CLOSED_EARLY, DISAGREEMENTS, MORE_DIALOGUES, NEW_SYSTEMS, RUNNING
from evaluation.stats.judge_sentences import judge_sentence, leading
from evaluation.stats.rounds import main_rounds
from evaluation.stats.wording import after_the_end
from groundhog_common.judging import METRICS
from groundhog_common.text import counted, listed

UNFINISHED = {CLOSED_EARLY: "was closed before its planned size", RUNNING: "was still running"}


def contest_sentence(best: Best) -> str:
    bets = ", ".join(f"{bet:g}" for bet in BETS)
    return (
        "Pairs were chosen adaptively: the strongest remaining system met the remaining one that it had met least, on "
        "a dialogue that the two had not had. A system was dropped while another's one-sided e-value against it (the "
        f"mean over bets of {bets}) stood at {best.threshold:,.0f} or more, which drops a true best at most 5% of the "
        "time. The last one in was named only if no other led it in their meetings. The order of the other "
        "systems is descriptive."
    )


def round_sentences(study: Study, results: Results) -> list[str]:
    later = study.rounds.filter(number__gt=1).order_by("number")
    sentences = [
        growth_sentence(one) if study.find_best else round_sentence(one, study.rubric.task_noun) for one in later
    ]
    for plan, own in results.rounds:
        if plan.status in UNFINISHED:
            sentences.append(f"Round {plan.number} {UNFINISHED[plan.status]}, with {counted(own.ratings, 'rating')}.")
        if plan not in main_rounds(results.design) and plan.excluded_after_end:
            sentences.append(f"In round {plan.number}, {after_the_end(own.design)}")
    if settled := Ruling.objects.filter(task__study=study).count():
        tasks = counted(settled, study.rubric.task_noun)
        sentences.append(f"The organisers settled {tasks} that raters disagreed on, unblinded; that enters no test.")
    if results.rounds:
        main = [str(plan.number) for plan in main_rounds(results.design)]
        joined = ", whose comparisons share Holm's correction" if main[1:] and results.final else ""
        sentences.append(f"The main analysis is of round{'s' if main[1:] else ''} {listed(main, 50)}{joined}.")
        if len(main) < len(results.rounds):
            sentences.append("Each other round was analysed on its own, and tested once if it reached its size.")
    if results.pooled:
        interval = "a 99% confidence sequence only" if results.design.outputs == 2 else "no interval or test"
        sentences.append(f"Estimates over several rounds of one comparison have {interval}.")
    return sentences


def growth_sentence(one: Round) -> str:
    added = f"{listed(one.systems, 10)} joined, and " if one.systems else ""
    return f"After the study had opened, {added}{counted(one.size, 'pair was', 'pairs were')} added to its budget."


def round_sentence(one: Round, noun: str) -> str:
    tasks = counted(one.size, noun)
    what = {
        NEW_SYSTEMS: f"added {listed(one.systems, 10)}, in {tasks}",
        MORE_DIALOGUES: f"added {tasks} for systems that the study already had",
        DISAGREEMENTS: f"asked for {counted(one.extra, 'more rating')} of each of {tasks} that raters disagreed on, "
        "which enter no test",
    }
    return f"Round {one.number} {what[one.kind]}."


def slice_sentences(results: Results) -> list[str]:
    if not (tags := list(dict.fromkeys(part.by for part in results.slices))):
        return []
    correction = ", with Holm's correction over the slices for each two systems" if results.final else ""
    return [f"Results by {listed(tags, 20)} are exploratory{correction if results.comparisons else ''}."]


def judge_sentences(study: Study, results: Results) -> list[str]:
    judges = {judge.name: judge for judge in study.judges.all()}
    compared = [one for one in leading(results.judges) if one.judge in judges]
    if not compared:
        return []
    sentences = ["Judges and metrics were compared with the raters, and never counted among them."]
    for one in compared:
        sentences += [how_it_judged(judges[one.judge], results), judge_sentence(one, results.design)]
    if tests := [one.alt_test for one in results.judges if one.alt_test]:
        sentences.append(
            f"The alternative annotator test (Calderon, Reichart and Dror, 2025) used epsilon {tests[0].epsilon:g}."
        )
    return sentences


def how_it_judged(judge: Judge, results: Results) -> str:
    kind, model = judge.source["kind"], judge.source.get("model", "")
    if kind == stored.FILE:
        return f"The answers of {judge.name} were computed elsewhere."
    if kind == stored.METRIC:
        by = f" by {judge.source['embedder']}" if "embedder" in judge.source else ""
        sign = "; its preference is the sign of the difference" if results.design.preferences else ""
        return f"{judge.name} is {METRICS[model]}{by}, of each reply with its reference or true reply{sign}."
    name = PurePath(model).name if PurePath(model).is_absolute() else model
    orders = ", in both orders, with a changed verdict as a tie" if results.design.outputs == 2 else ""
    return f"The model {name} was given the raters' rubric and blinded texts{orders}."
