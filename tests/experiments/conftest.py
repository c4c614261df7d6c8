import time
from types import SimpleNamespace

import pytest

from modelzoo.models import Run
from modelzoo.nn.options import Decoding
from modelzoo.workflows import generate
from tests.support.jobs import run_queued, sample_corpus
from tests.support.mock_server import completion, mock_server

KEY = "made-up-key-for-a-test"
FINE = completion("Fine.")
FILTERED = (400, {}, {"error": {"code": "content_filter", "message": "The prompt was filtered."}})
TOO_LONG = (400, {}, b"Too long")


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


@pytest.fixture
def endpoint(db, monkeypatch):
    """Gives the answers in `script` first, and then `usual`. Its runs are on the corpus `films`."""

    def start(name="r", limit=5, **decoding):
        system = generate.other_system("endpoint", "m", "")
        return generate.start_generation(system, endpoint.corpus, name, Decoding(**decoding), limit=limit)[0]

    def run(name="r", limit=5, **decoding):
        start(name, limit, **decoding)
        run_queued()
        return Run.objects.get(name=name, ready=True)

    endpoint = SimpleNamespace(corpus=sample_corpus(), script=[], usual=FINE, start=start, run=run)
    with mock_server(lambda request: endpoint.script.pop(0) if endpoint.script else endpoint.usual) as server:
        monkeypatch.setenv("GROUNDHOG_ENDPOINT_URL", server.url)
        monkeypatch.setenv("GROUNDHOG_ENDPOINT_KEY", KEY)
        endpoint.requests = server.requests
        yield endpoint
