"""A run's replies reach raters as a file's do."""

import io
import json
import zipfile

import pytest

from evaluation.models import Output
from evaluation.studies import create
from modelzoo.models import Reply
from modelzoo.stored import run_lines
from tests.support.mock_server import completion
from tests.support.studies import read_several

pytestmark = pytest.mark.django_db
WRITTEN = "<think>Hm.</think>Assistant: I'm Claude 🙂\n\n- **one**\n- two</s>"


@pytest.fixture
def run(endpoint):
    endpoint.usual = completion(WRITTEN)
    return endpoint.run(limit=2)


def study_beside_a_file(run):
    rows = [json.loads(line) | {"system": "uploaded", "response": f"{WRITTEN} "} for line in run_lines(run)]
    return create.create_study("s", read_several({"o.jsonl": "\n".join(map(json.dumps, rows))}, runs=["r"]))


def test_the_same_text_looks_the_same_from_a_run_and_from_a_file(run):
    study_beside_a_file(run)
    shown = "I'm [name hidden] 🙂\n\n- **one**\n- two"
    assert set(Output.objects.values_list("text", "shown")) == {(WRITTEN, shown), (f"{WRITTEN} ", shown)}


def test_beside_a_run_that_was_stored_without_its_form_every_reply_loses_it(run):
    Reply.objects.update(raw=None)
    assert any("shown without them" in line for line in study_beside_a_file(run).report)
    assert set(Output.objects.values_list("shown", flat=True)) == {"I'm [name hidden] - one - two"}


def test_the_zip_has_only_the_decoding_settings_that_were_applied(run, admin):
    study = study_beside_a_file(run)
    study.systems.filter(name="r").update(source={"source": "run", **run.spec, **run.facts})  # as 0.1.0 stored it
    archive = zipfile.ZipFile(io.BytesIO(admin.get("/studies/s/results/publication.zip").getvalue()))
    assert json.loads(archive.read("study.json"))["systems"]["r"]["decoding"].keys() == {"strategy", "max_tokens"}
