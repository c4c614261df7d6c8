"""Any OpenAI-compatible chat endpoint."""

import os
import re
from collections.abc import Sequence
from typing import Any

import httpx

from groundhog_web.core.errors import InputError
from groundhog_web.core.sampling import draw
from modelzoo.dialogue import Example
from modelzoo.network import BUSY, with_retries
from modelzoo.nn.options import MAX_SEED, REPLY_TOKENS, Decoding
from modelzoo.progress import Progress
from modelzoo.systems.prompts import fill
from modelzoo.systems.tidy import still_thinking

OPENAI = "https://api.openai.com/v1"
# A server reads these as its own control tokens, wherever they stand.
CONTROL_TOKEN = re.compile(r"<(?=\||/?s>|/?think>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


def configured_url() -> str:
    return checked_url(os.environ.get("GROUNDHOG_ENDPOINT_URL") or OPENAI)


def checked_url(url: str) -> str:
    """Addresses are stored with a run, so one must not hold a secret."""
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise InputError("An endpoint's address looks like http://127.0.0.1:8080/v1, with no password or query in it.")
    return url.rstrip("/").removesuffix("/chat/completions")


class Endpoint:
    def __init__(self, url: str, model: str, prompt: str, decoding: Decoding, least_wait: float = 1.0) -> None:
        self.url, self.model, self.prompt, self.decoding, self.least_wait = url, model, prompt, decoding, least_wait
        # The key belongs to the address beside it in the environment, and goes to no other. Redirects are not followed.
        self.key = os.environ.get("GROUNDHOG_ENDPOINT_KEY", "").strip() if url == configured_url() else ""
        if not re.fullmatch(r"[!-~]*", self.key):
            raise InputError("GROUNDHOG_ENDPOINT_KEY holds a space or a character that no key has.")
        self.client = httpx.Client(headers={"Authorization": f"Bearer {self.key}"} if self.key else {}, timeout=300)
        self.length_field = "max_tokens"

    def __call__(self, examples: Sequence[Example], progress: Progress) -> list[str]:
        replies = [self.reply(example) for example in examples]
        progress.advance(len(replies))
        return replies

    def reply(self, example: Example) -> str:
        response = self.ask(example)
        if (
            response.status_code == 400
            and self.length_field == "max_tokens"
            and "max_completion_tokens" in response.text
        ):
            self.length_field = "max_completion_tokens"  # OpenAI's reasoning models refuse the older name
            response = self.ask(example)
        if response.status_code != 200:
            advice = ""
            if response.status_code in (401, 403):
                advice = "Check GROUNDHOG_ENDPOINT_KEY and GROUNDHOG_ENDPOINT_URL on the worker. "
            elif response.status_code == 400 and "temperature" in response.text:
                advice = "If this model only samples, start a run with the strategy `sample` at temperature 1. "
            raise self.failure(
                f"answered {response.status_code}. {advice}It said: {self.without_key(response.text)[:300]}"
            )
        try:
            choice = response.json()["choices"][0]
            text = choice["message"]["content"] or ""
            unfinished = not text.rpartition("</think>")[2].strip() or still_thinking(text)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self.failure("did not answer with a chat completion.") from error
        if unfinished and choice.get("finish_reason") == "length":
            raise self.failure("used every token before it began its reply. Start a run with a higher max_tokens.")
        return self.without_key(text)

    def ask(self, example: Example) -> httpx.Response:
        content = CONTROL_TOKEN.sub(r"\g<0> ", fill(self.prompt, example))
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": "user", "content": content}],
            "temperature": self.decoding.temperature if self.decoding.strategy == "sample" else 0,
            "seed": draw(self.decoding.seed, example.key) % MAX_SEED,
            self.length_field: self.decoding.max_tokens or REPLY_TOKENS,
        }
        try:
            return with_retries(
                lambda: self.client.post(f"{self.url}/chat/completions", json=body),
                lambda response: response.status_code in BUSY,
                self.least_wait,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self.failure(f"could not be reached ({type(error).__name__}).") from error

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) > 7 else text

    def failure(self, what: str) -> InputError:
        return InputError(f"{self.url} {what} Retry the job, or repeat the command, to go on from the replies so far.")
