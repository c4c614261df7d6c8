"""Grounding from Wikipedia, through the MediaWiki API."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import httpx

from groundhog_common.errors import InputError
from groundhog_common.text import storable
from modelzoo.dialogue import FIRST_TARGET, Dialogue
from modelzoo.network import BUSY, with_retries
from modelzoo.progress import Progress
from modelzoo.text.sentences import sentences

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
PAGES = SENTENCES = 5
MOST_FILMS = 3
BUSY_ERROR = re.compile(rb'"code":\s*"(maxlag|ratelimited|cirrussearch-too-busy-error)"')
LEAST_WAIT = 5.0  # as the API's rules on maxlag ask
# In quotes or italics, or a run of capitalized words that does not start a sentence.
FILM = re.compile(
    r"[\"“*]([A-Z0-9][^\"“”*\n]{1,60})[\"”*]"
    r"|(?<=[a-z,] )([A-Z][a-z']+(?: (?:(?:of|the|and|in|to) ){0,2}[A-Z][a-z']+){1,6})"
)


def queries(dialogue: Dialogue) -> list[str]:
    """From the title and the first two turns only, so that grounding never sees a target."""
    texts = [dialogue.title, *(turn.text[:2000] for turn in dialogue.turns[:FIRST_TARGET])]
    films = list(dict.fromkeys(quoted or named for text in texts for quoted, named in FILM.findall(text)))
    # Plain lower-case words, so that no text acts as a search operator.
    wanted = [
        " ".join(re.findall(r"\w+(?:'\w+)?", text.lower()))[:250]
        for text in (*(f"{film} film" for film in films[:MOST_FILMS]), dialogue.title)
    ]
    return list(dict.fromkeys(filter(None, wanted)))


class GroundingAnnotator:
    def __init__(
        self,
        contact: str,
        cache: Path,
        url: str = WIKIPEDIA,
        least_wait: float = LEAST_WAIT,
        progress: Progress | None = None,
    ) -> None:
        if not contact.strip() or not (contact.isascii() and contact.isprintable()):
            raise InputError("Wikipedia asks who is calling. Set GROUNDHOG_CONTACT to your email address, in ASCII.")
        self.url, self.cache, self.least_wait = url, cache, least_wait
        self.progress = progress or Progress()
        self.name = httpx.URL(url).host
        agent = f"GroundHog/{version('groundhog-eval')} ({contact.strip()})"
        self.client = httpx.Client(headers={"User-Agent": agent}, timeout=30, follow_redirects=True)
        cache.mkdir(parents=True, exist_ok=True)

    def annotate(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        return [
            dialogue
            if dialogue.grounding.strip()
            else replace(dialogue, grounding=self.grounding(dialogue), grounding_by=self.name)
            for dialogue in dialogues
        ]

    def grounding(self, dialogue: Dialogue) -> str:
        """Each query's best page first, since truncation keeps the start."""
        found = [self.extracts(self.search(query)) for query in queries(dialogue)]
        ranked = (extracts[rank] for rank in range(PAGES) for extracts in found if rank < len(extracts))
        return storable("\n\n".join(dict.fromkeys(ranked)))

    def search(self, query: str) -> list[str]:
        answer = self.ask(list="search", srsearch=query, srlimit=str(PAGES), srnamespace="0", srprop="")
        return [hit["title"] for hit in answer.get("query", {}).get("search", [])][:PAGES]

    def extracts(self, titles: list[str]) -> list[str]:
        """The first sentences of each page, in the order given, without missing and disambiguation pages."""
        pages: dict[str, dict[str, Any]] = {}
        renamed: dict[str, str] = {}
        more = {"continue": ""}
        while titles and more:
            answer = self.ask(
                prop="extracts|pageprops",
                ppprop="disambiguation",
                exintro="1",
                explaintext="1",
                exlimit="max",
                redirects="1",
                titles="|".join(titles),
                **more,
            )
            query = answer.get("query", {})
            renamed |= {
                move["from"]: move["to"] for kind in ("normalized", "redirects") for move in query.get(kind, [])
            }
            for page in query.get("pages", {}).values():
                pages.setdefault(page.get("title", ""), {}).update(page)
            more = {} if answer.get("continue") == more else answer.get("continue", {})
        for _ in ("normalized", "redirected"):
            titles = [renamed.get(title, title) for title in titles]
        wanted = (pages.get(title, {}) for title in titles)
        texts = (page.get("extract", "") for page in wanted if "disambiguation" not in page.get("pageprops", {}))
        # The API's own `exsentences` breaks after "Dr.".
        return [" ".join(sentences(text[:4000])[:SENTENCES]) for text in texts if text.strip()]

    def ask(self, **parameters: str) -> dict[str, Any]:
        parameters = {"action": "query", "format": "json", "maxlag": "5", **parameters}
        file = self.cache / f"{hashlib.sha256(json.dumps([self.url, parameters]).encode()).hexdigest()}.json"
        if file.exists():
            return json.loads(file.read_bytes())
        try:
            response = with_retries(
                lambda: self.client.get(self.url, params=parameters), busy, self.least_wait, self.progress
            )
            answer = response.raise_for_status().json()
            if "error" in answer:
                raise ValueError(answer["error"].get("info"))
        except (httpx.HTTPError, ValueError) as error:
            raise InputError(
                f"{self.name} gave no usable answer ({str(error).partition(' for url')[0] or type(error).__name__}). "
                "Check this machine's connection and GROUNDHOG_WIKI_API, then retry; finished dialogues are kept."
            ) from error
        draft = file.with_suffix(f".{os.getpid()}.part")
        draft.write_bytes(response.content)
        draft.replace(file)
        return answer


def busy(response: httpx.Response) -> bool:
    """A lagging server, or a busy search, answers 200 with an error in the body."""
    return response.status_code in BUSY or bool(BUSY_ERROR.search(response.content))
