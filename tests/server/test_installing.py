"""What ./run installs, and when. pip is a stand-in here, since a real install takes minutes."""

import os
import shutil
import subprocess
import sys
import threading
import tomllib

import pytest

from groundhog_common import installing
from modelzoo.jobs import queue, supervisor
from modelzoo.jobs.requirements import parts_for
from modelzoo.nn.options import RECIPES, SETTINGS, Decoding
from modelzoo.workflows import annotate, generate, train
from tests.support.jobs import sample_corpus
from tests.support.mock_server import completion, mock_server
from tests.support.needs import ROOT
from tests.support.nvidia import H100, V100, with_gpus
from tests.support.tiny import SAMPLE

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture
def pip(monkeypatch, tmp_path):
    """Records each call, and fails those for which `fails` says so."""

    def pip(*arguments, silent=False):
        pip.calls.append(" ".join(arguments))
        return not pip.fails(pip.calls[-1])

    pip.calls, pip.fails = [], lambda call: False
    monkeypatch.setattr(installing, "pip", pip)
    monkeypatch.setattr(installing, "VENV", tmp_path)
    monkeypatch.setattr(installing.sysconfig, "get_path", lambda name: tmp_path)
    monkeypatch.setattr(installing.metadata, "distributions", lambda name: [])
    monkeypatch.setattr(installing.platform, "system", lambda: "Linux")
    with_gpus(monkeypatch, tmp_path)
    return pip


def test_the_parts_add_up_to_what_pip_installs():
    studies, models = installing.requirements("studies"), installing.requirements("models")
    assert sorted(studies + models) == sorted(PROJECT["project"]["dependencies"])
    assert "torch" in map(installing.name_in, models)
    assert "groundhog-eval" not in map(installing.name_in, installing.requirements("dev"))


@pytest.mark.parametrize(
    ("gpus", "build", "words"),
    [
        ([], "+cpu", "for the CPU (about 750 MB)"),
        ([V100], "+cu126", "for CUDA 12.6"),
        ([H100, V100], "+cu126", "for CUDA 12.6"),
        ([H100 | {"driver_version": "550.1"}], "+cu126", "for CUDA 12.6"),
        ([H100], None, "about 5 GB"),
        ([V100, H100 | {"compute_cap": "12.0"}], None, "about 5 GB"),
    ],
)
def test_torchs_build_suits_the_machine_and_its_size_is_said(pip, monkeypatch, tmp_path, capsys, gpus, build, words):
    with_gpus(monkeypatch, tmp_path, *gpus)
    installing.main(["models"])
    assert pip.calls[:-1] == ([f"--no-deps torch==2.13.0{build}"] if build else [])
    assert words in capsys.readouterr().err
    installing.main(["models"])
    assert len(pip.calls) == (2 if build else 1)


def test_where_only_pypi_is_reached_its_build_is_taken(pip, capsys):
    pip.fails = lambda call: "+cpu" in call
    installing.main(["models"])
    assert ["whl/cpu" in call for call in pip.calls] == [False, True, False]
    assert "could not be had" in capsys.readouterr().err and installing.is_current("models")


def test_an_install_that_failed_or_was_killed_is_done_again(pip, tmp_path):
    pip.fails = lambda call: True
    with pytest.raises(SystemExit, match="studies work without it"):
        installing.main(["models"])
    for name in ("whole", "cut"):
        (tmp_path / f"{name}.dist-info").mkdir()
    (tmp_path / "whole.dist-info" / "INSTALLER").touch()
    pip.fails = lambda call: False
    installing.main(["models"])
    assert [folder.name for folder in tmp_path.glob("*.dist-info")] == ["whole.dist-info"]


def test_an_environment_that_run_did_not_make_is_left_alone(pip):
    assert installing.missing(["models"]) == []


def test_only_jobs_that_run_a_model_need_torch(db):
    corpus = sample_corpus()
    jobs = [train.start_training(corpus, "m", SETTINGS["B"], RECIPES["quick"])]
    for kind in ("hub", "endpoint"):
        jobs += generate.start_generation(generate.other_system(kind, "m", ""), corpus, kind, Decoding())
    jobs += annotate.start(annotate.Options(corpus=corpus, layers=["grounding", "sentiment", "amr"]))
    assert list(map(parts_for, jobs)) == [["models"], ["models"], [], [], ["models"], ["models", "amr"]]


def test_a_job_whose_libraries_cannot_be_installed_fails_with_the_log(db, monkeypatch):
    job = queue.enqueue("playground", "Reply")
    monkeypatch.setattr(installing, "missing", lambda parts: ["no-such-part"])
    supervisor.run_attempt(queue.claim(job.pk), threading.Event())
    job.refresh_from_db()
    assert "could not be installed" in job.error and "no-such-part" in job.log.last().text


def test_studies_endpoints_and_scores_need_none_of_the_libraries_for_models(site, tmp_path):
    (tmp_path / "absent").mkdir()
    for name in {*PROJECT["tool"]["groundhog"]["only-for-models"], "huggingface_hub", "tokenizers", "pandas", "amrlib"}:
        (tmp_path / "absent" / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    site.env["PYTHONPATH"] = str(tmp_path / "absent")
    site.run("corpus", "import", SAMPLE, "--name", "films")
    with mock_server(lambda request: completion("Fine.")) as server:
        site.run("generate", "endpoint:m", "--url", server.url, "--corpus", "films", "--name", "r", "--limit", 4)
    assert "ROUGE-L" in site.run("experiment", "films", "--runs", "r")
    site.without_a_worker().serve().study()
    assert site.api("GET", "studies/s/results/").json()


@pytest.fixture
def clone(tmp_path):
    """`run` with an installer that installs only a `groundhog` that prints its arguments."""
    shutil.copy(ROOT / "run", tmp_path)
    (tmp_path / "groundhog_common").mkdir()
    (tmp_path / "groundhog_common" / "installing.py").write_text(
        "import pathlib, sys\n"
        "program = pathlib.Path(sys.prefix, 'bin', 'groundhog')\n"
        "program.write_text('#!/bin/sh\\necho $@')\n"
        "program.chmod(0o755)\n"
        "print(*sys.argv[1:])"
    )
    return tmp_path


def test_run_remakes_the_environment_when_its_python_has_changed_and_only_then(clone):
    def run(*arguments, python=sys.executable):
        env = os.environ | {"PYTHON": python}
        return subprocess.run([clone / "run", *arguments], env=env, capture_output=True, text=True)

    version = "python{}.{}".format(*sys.version_info)
    (clone / ".venv" / "lib" / "python3.10" / "site-packages" / "pip").mkdir(parents=True)
    (clone / ".venv" / "bin").mkdir()
    (clone / ".venv" / "bin" / "python").symlink_to(os.path.realpath(sys.executable))
    assert "Making" in run("serve", python="").stderr
    assert [folder.name for folder in (clone / ".venv" / "lib").iterdir()] == [version]
    again = run("serve")
    assert (again.stdout, again.stderr) == ("studies\nserve\n", "")
    assert run("install", python="").stdout == "studies models amr\n"
    assert "not Python 3.11 or newer" in run("serve", python="false").stderr
