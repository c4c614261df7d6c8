"""The page, the API and the command take a job's options from one declaration."""

from dataclasses import dataclass
from typing import Annotated

import pytest
from django.core.management import call_command
from django.core.management.base import CommandParser

from modelzoo.api.options import serializer_for
from modelzoo.management.options import add_options, read_options
from modelzoo.models import Job, Run, TrainedModel
from modelzoo.views.forms import form_for
from modelzoo.workflows.options import Choices, Integer, JobOptions, Text, unlabelled
from tests.support.jobs import sample_corpus


@dataclass(frozen=True, kw_only=True)
class Options(JobOptions):
    name: Annotated[str, Text()]
    max_words: Annotated[int, Integer()] = 7
    parts: Annotated[list[str], Choices(choices=unlabelled(["first_part", "B"]))]


def test_an_option_that_is_declared_once_is_read_alike_everywhere():
    form = form_for(Options)({"name": "n", "max_words": "7", "parts": ["first_part", "B"]})
    request = serializer_for("Trial", Options)(data={"name": "n", "parts": ["first_part", "B"]})
    parser = CommandParser()
    add_options(parser, Options)
    parsed = vars(parser.parse_args(["--name", "n", "--parts", "First-Part, b"]))
    assert form.is_valid() and request.is_valid()
    expected = Options(name="n", parts=["first_part", "B"])
    assert form.options() == Options.read(request.validated_data) == read_options(Options, parsed) == expected


@pytest.mark.parametrize(
    ("address", "fields", "option"),
    [
        ("models", {"setting": "B"}, "base_model"),
        ("runs", {"kind": "hub"}, "model"),
        ("parsers", {}, "encoder"),
        ("experiments", {"settings": ["B"]}, "sentiment_model"),
        ("corpora/films/annotate", {"layers": ["amr"]}, "amr_model"),
    ],
)
def test_a_request_cannot_name_a_folder_outside_the_home(api, tmp_path, address, fields, option):
    sample_corpus()
    body = {"name": "n", "corpus": "films", option: str(tmp_path), **fields}
    assert "is not a model's name" in api.post(f"/api/{address}/", body, "application/json").json()["detail"]
    assert not Job.objects.exists()


def test_a_command_can_name_any_folder(db, tmp_path, monkeypatch):
    class Started(Exception):
        pass

    def follow(jobs):
        raise Started

    sample_corpus()
    monkeypatch.setattr("modelzoo.management.commands.train.follow", follow)
    with pytest.raises(Started):
        call_command("train", "films", "--name=m", "--inputs=history-amr", f"--base-model={tmp_path}")
    spec = TrainedModel.objects.get().asked
    assert (spec.base_model, spec.setting.supplementary) == (str(tmp_path.resolve()), ("history_amr",))


def test_a_request_cannot_choose_an_endpoints_address(api):
    sample_corpus()
    body = {"name": "r", "corpus": "films", "kind": "endpoint", "model": "m", "url": "http://127.0.0.1:1/v1"}
    assert api.post("/api/runs/", body, "application/json").status_code == 202
    assert Run.objects.get().asked.url is None
