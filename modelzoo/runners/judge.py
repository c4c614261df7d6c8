from collections.abc import Callable, Sequence

from django.conf import settings
from django.utils.module_loading import import_string

from groundhog_common.errors import InputError
from groundhog_common.judging import EMBEDDER, Comparand, Request, Work, Written
from groundhog_common.memory import collection_paused
from modelzoo.jobs.attempt import Attempt
from modelzoo.jobs.params import JudgeParams
from modelzoo.nn.answers import Outcome
from modelzoo.nn.options import Decoding
from modelzoo.runners.generate import MOST_FAILURES_IN_A_ROW
from modelzoo.systems.applied import ENDPOINT, HUB
from modelzoo.systems.endpoint import Endpoint, configured_url
from modelzoo.workflows.sources import located

ANSWER_TOKENS = 2048  # a model may reason before it answers
SCORED_AT_A_TIME = 64


def run(attempt: Attempt) -> None:
    params = JudgeParams(**attempt.job.params)
    work: Work = import_string(settings.JUDGES_WORK)(params.judge, params.limit)
    attempt.stage(f"Loading {params.model}")
    if params.kind in (HUB, ENDPOINT):
        ask_all(attempt, work, from_the_hub(params.model) if params.kind == HUB else at_endpoint(params.model, attempt))
    else:
        score_all(attempt, work, scorer(params.model))
    with attempt.finishing():
        pass


def ask_all(attempt: Attempt, work: Work, ask: Callable[[Request], Written]) -> None:
    attempt.stage("Judging", work.request_count())
    failures = 0
    for request in work.requests():
        written = ask(request)
        with attempt.writing():
            work.store_answer(request, written)
        attempt.advance()
        if written.reason:
            attempt.log(f"No answer: {written.reason}")
        failures = failures + 1 if written.failed else 0
        if failures == MOST_FAILURES_IN_A_ROW:
            raise InputError(
                f"{failures} requests in a row failed, so the job stopped. A retry keeps the answers so far, and goes "
                f"on. The last: {written.reason}"
            )


def at_endpoint(model: str, attempt: Attempt) -> Callable[[Request], Written]:
    endpoint = Endpoint(configured_url(), model, "", Decoding())
    endpoint.max_tokens, endpoint.may_sample = ANSWER_TOKENS, True

    def ask(request: Request) -> Written:
        answer = endpoint.answer(request.prompt, request.heading, attempt)
        if answer.outcome == Outcome.CUT_OFF:  # what it had written may be a draft
            return Written("", "It was cut off at the limit on its length.")
        return Written(answer.text, answer.reason, answer.outcome == Outcome.FAILED)

    return ask


def from_the_hub(model: str) -> Callable[[Request], Written]:
    # An endpoint needs no torch, which takes seconds to import.
    with collection_paused():
        from modelzoo.systems.hub_judge import HubJudge
    return HubJudge(located(model))


def score_all(attempt: Attempt, work: Work, score: Callable[[Sequence[Comparand]], list[float]]) -> None:
    waiting = work.comparands()
    attempt.stage("Scoring", len(waiting))
    for start in range(0, len(waiting), SCORED_AT_A_TIME):
        some = waiting[start : start + SCORED_AT_A_TIME]
        scores = dict(zip((one.id for one in some), score(some), strict=True))
        with attempt.writing():
            work.store_scores(scores)
        attempt.advance(len(some))


def scorer(metric: str) -> Callable[[Sequence[Comparand]], list[float]]:
    if metric == "embedding":
        from modelzoo.scoring.similarity import Similarity

        return Similarity(located(EMBEDDER))
    from modelzoo.scoring.metrics import reply_score

    return lambda some: [reply_score(metric, one.reply, one.reference) for one in some]
