"""Any OpenAI-compatible chat endpoint."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx

from groundhog_common.errors import InputError
from groundhog_common.sampling import draw
from modelzoo.dialogue import Example
from modelzoo.network import BUSY, with_retries
from modelzoo.nn.answers import Answer, Outcome
from modelzoo.nn.options import MAX_SEED, REPLY_TOKENS, Decoding
from modelzoo.progress import Progress
from modelzoo.systems.applied import RunFacts
from modelzoo.systems.completions import from_error, is_filters, read_completion
from modelzoo.systems.prompts import fill

OPENAI = "https://api.openai.com/v1"
REASON_CHARACTERS = 400
BAD_REQUEST = (400, 413, 422)
PROMPT_ERRORS = (*BAD_REQUEST, 403, 500, 504)  # one prompt can cause these; so can the account or an outage
TRIAL_PROMPT = "Say OK."
# A server reads these as its own control tokens, wherever they stand.
CONTROL_TOKEN = re.compile(r"<(?=\||/?s>|/?think>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


def configured_url() -> str:
    return checked_url(os.environ.get("GROUNDHOG_ENDPOINT_URL") or OPENAI)


def checked_url(url: str) -> str:
    """Addresses are stored with a run, so one must not hold a secret."""
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise InputError("An endpoint's address looks like http://127.0.0.1:8080/v1, with no password or query in it.")
    return url.rstrip("/").removesuffix("/chat/completions")


def objects_to(response: httpx.Response, field: str) -> bool:
    return response.status_code in (400, 422) and field in response.text


def error_in(response: httpx.Response) -> object:
    try:
        return response.json()["error"]
    except (ValueError, LookupError, TypeError):
        return response.text


class Endpoint:
    def __init__(self, url: str, model: str, prompt: str, decoding: Decoding, least_wait: float = 1.0) -> None:
        self.url, self.model, self.prompt, self.decoding, self.least_wait = url, model, prompt, decoding, least_wait
        # The key belongs to the address beside it in the environment, and goes to no other. Redirects are not followed.
        self.key = os.environ.get("GROUNDHOG_ENDPOINT_KEY", "").strip() if url == configured_url() else ""
        if not re.fullmatch(r"[!-~]*", self.key):
            raise InputError("GROUNDHOG_ENDPOINT_KEY holds a space or a character that no key has.")
        self.client = httpx.Client(headers={"Authorization": f"Bearer {self.key}"} if self.key else {}, timeout=300)
        self.length_field, self.max_tokens = "max_tokens", decoding.max_tokens or REPLY_TOKENS
        # A run must be decoded as its record says. A judge may be a reasoning model that takes no temperature.
        self.may_sample, self.sends_temperature = False, True
        self.facts: RunFacts = {"url": url}  # grows with what the server turns out to refuse

    def __call__(self, examples: Sequence[Example], progress: Progress) -> list[Answer]:
        answers = [self.reply(example, progress) for example in examples]
        progress.advance(len(answers))
        return answers

    def reply(self, example: Example, progress: Progress) -> Answer:
        return self.answer(fill(self.prompt, example), example.key, progress)

    def answer(self, prompt: str, key: str, progress: Progress) -> Answer:
        """`key` fixes the request's seed."""
        content = CONTROL_TOKEN.sub(r"\g<0> ", prompt)
        for _ in range(2):  # an outage may have ended just before the trial
            response = self.ask_in_its_dialect(content, key, progress)
            answer = self.read(response)
            if answer.is_error:
                self.check_in_service(progress)
            if not answer.is_error or answer.outcome == Outcome.REFUSED or response.status_code in BAD_REQUEST:
                break
        return answer

    def check_in_service(self, progress: Progress) -> None:
        """An empty balance and a long prompt both give 400, so a trial prompt shows whose fault an error is."""
        trial = self.read(self.ask_in_its_dialect(TRIAL_PROMPT, "trial", progress))
        if trial.is_error:
            raise self.failure(f"fails for a trial prompt too, so the job stopped. {trial.reason}")

    def read(self, response: httpx.Response) -> Answer:
        """An error that no prompt can cause stops the job."""
        status = response.status_code
        if status == 200:
            try:
                return self.fit_to_store(read_completion(response.json()))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise self.failure("did not answer with a chat completion.") from error
        advice = ""
        if objects_to(response, "temperature"):
            advice = "If this model only samples, start a run with the strategy `sample` at temperature 1. "
        if status in (401, 403) and not is_filters(error_in(response)):
            advice = "Check GROUNDHOG_ENDPOINT_KEY and GROUNDHOG_ENDPOINT_URL on the worker. "
        if status in PROMPT_ERRORS:
            return self.fit_to_store(from_error(f"The endpoint answered {status}. {advice}It said", error_in(response)))
        raise self.failure(f"answered {status}. {advice}It said: {self.without_key(response.text)[:REASON_CHARACTERS]}")

    def fit_to_store(self, answer: Answer) -> Answer:
        reason = " ".join(self.without_key(answer.reason).split())[:REASON_CHARACTERS]
        return replace(answer, text=self.without_key(answer.text), reason=reason)

    def ask_in_its_dialect(self, content: str, key: str, progress: Progress) -> httpx.Response:
        seeded = "seed_refused" not in self.facts
        response = self.ask(content, key, progress, seeded=seeded)
        if self.length_field == "max_tokens" and objects_to(response, "max_completion_tokens"):
            self.length_field = "max_completion_tokens"  # OpenAI's reasoning models refuse the older name
            response = self.ask(content, key, progress, seeded=seeded)
        if self.may_sample and self.sends_temperature and objects_to(response, "temperature"):
            self.sends_temperature = False
            response = self.ask(content, key, progress, seeded=seeded)
        if seeded and objects_to(response, "seed"):  # as Gemini and Mistral do
            response = self.ask(content, key, progress, seeded=False)
            if response.is_success:  # or else the error only quoted a prompt that has the word
                self.facts["seed_refused"] = True
        return response

    def ask(self, content: str, key: str, progress: Progress, *, seeded: bool) -> httpx.Response:
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": "user", "content": content}],
            self.length_field: self.max_tokens,
        }
        if self.sends_temperature:
            body["temperature"] = self.decoding.temperature if self.decoding.strategy == "sample" else 0
        if seeded:
            body["seed"] = draw(self.decoding.seed, key) % MAX_SEED
        try:
            return with_retries(
                lambda: self.client.post(f"{self.url}/chat/completions", json=body),
                lambda response: response.status_code in BUSY,
                self.least_wait,
                progress,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self.failure(f"could not be reached ({type(error).__name__}).") from error

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) > 7 else text

    def failure(self, what: str) -> InputError:
        return InputError(f"{self.url} {what} Retry the job, or repeat the command, to go on from the replies so far.")
