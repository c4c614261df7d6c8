import json
import time

import pytest

from groundhog_common.errors import InputError
from modelzoo.annotation.grounding import GroundingAnnotator, queries
from modelzoo.dialogue import Dialogue, LabelledTurn
from modelzoo.text.sentences import sentences
from tests.support import needs
from tests.support.mock_server import mock_server
from tests.support.services import free_port

CONTACT = "lab@example.org"
NOTHING = {"query": {"search": []}}


def thread(title, *texts):
    return Dialogue(
        "d", "d", tuple(LabelledTurn(str(n), "s", text) for n, text in enumerate(texts or ["hello"])), title
    )


@pytest.fixture
def wikipedia():
    """Serves the recorded searches and pages, in the combinations that the annotator asks for."""
    searches, pages, moves = {}, {}, {"normalized": [], "redirects": []}
    for file in sorted(needs.data("mediawiki").glob("*.jsonl")):
        for record in map(json.loads, file.read_text().splitlines()):
            query = (
                record["body"].get("query", {}) if isinstance(record["body"], dict) and "//en." in record["url"] else {}
            )
            if query.get("search"):
                searches.setdefault(record["url"].split("srsearch=")[1].split("&")[0].lower(), record["body"])
            for page in query.get("pages", {}).values():
                pages.setdefault(page.get("title"), {}).update(page)
            for kind, known in moves.items():
                known += query.get(kind, [])

    def answer(request):
        if "srsearch" in request.query:
            return searches.get(request.query["srsearch"], NOTHING)
        titles, query = request.query["titles"].split("|"), {}
        for kind, known in moves.items():
            query[kind] = [move for move in known if move["from"] in titles]
            titles = [next((move["to"] for move in known if move["from"] == title), title) for title in titles]
        found = {str(n): pages.get(title, {"title": title, "missing": ""}) for n, title in enumerate(sorted(titles))}
        return {"query": query | {"pages": found}}

    with mock_server(answer) as server:
        server.pages = pages
        yield server


def test_queries_come_from_the_title_and_the_first_two_turns_only():
    dialogue = thread('Is "Alien" good? insource:/x/', "I prefer Blade Runner myself.", "*Heat* is too.", 'But "Jaws"!')
    assert queries(dialogue) == ["alien film", "blade runner film", "heat film", "is alien good insource x"]


def test_five_sentences_a_page_with_the_contact_maxlag_and_a_cache(wikipedia, tmp_path):
    annotator = GroundingAnnotator(CONTACT, tmp_path, wikipedia.url)
    found, empty = annotator.annotate([thread("Python"), thread("qmxjsudek")])
    assert found.grounding.startswith("Python is a high-level")
    assert len(sentences(found.grounding)) == 5
    assert (empty.grounding, empty.grounding_by) == ("", "127.0.0.1")
    assert all(CONTACT in r.headers["User-Agent"] and r.query["maxlag"] == "5" for r in wikipedia.requests)
    asked = len(wikipedia.requests)
    assert GroundingAnnotator(CONTACT, tmp_path, wikipedia.url).annotate([thread("Python")]) == [found]
    assert len(wikipedia.requests) == asked


def test_redirects_are_followed_and_disambiguation_pages_left_out(wikipedia, tmp_path):
    # These two were recorded without their text.
    wikipedia.pages["Communist party"]["extract"] = "A party."
    wikipedia.pages["Template"]["extract"] = "Template may refer to:"
    titles = ["communist Party", "Template", "Purpleberrynotexist", "Celtuce"]
    party, celtuce = GroundingAnnotator(CONTACT, tmp_path, wikipedia.url).extracts(titles)
    assert (party, celtuce[:7]) == ("A party.", "Celtuce")


def test_maxlag_a_busy_search_and_retry_after_are_waited_out(tmp_path):
    answers = [(200, {"Retry-After": "1"}, {"error": {"code": "maxlag", "info": "Lagged"}}), (429, {}, b"")]
    answers += [{"error": {"code": "cirrussearch-too-busy-error", "info": "Search is currently too busy."}}, NOTHING]
    with mock_server(lambda request: answers.pop(0)) as server:
        started = time.monotonic()
        assert GroundingAnnotator(CONTACT, tmp_path, server.url, 0.01).search("x") == []
    assert (answers, time.monotonic() - started > 1) == ([], True)


def test_a_failure_says_what_to_do_and_is_not_cached(tmp_path):
    with pytest.raises(InputError, match="GROUNDHOG_CONTACT"):
        GroundingAnnotator("", tmp_path)
    with mock_server(lambda request: {"error": {"code": "maxlag", "info": "Lagged"}}) as server:
        for url in (server.url, f"http://127.0.0.1:{free_port()}"):
            with pytest.raises(InputError, match="then retry"):
                GroundingAnnotator(CONTACT, tmp_path, url, 0.001).annotate([thread("x")])
    assert not list(tmp_path.glob("*.json"))
