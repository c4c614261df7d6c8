import re
import subprocess
import sys

from django.core.management import get_commands, load_command_class

from benchmarks.__main__ import BENCHMARKS
from groundhog_web.cli import product_commands
from tests.support.needs import ROOT
from tests.support.studies import outputs_csv

PAGES = {file: file.read_text() for file in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def test_every_command_and_option_is_documented():
    reference = PAGES[ROOT / "docs" / "commands.md"]
    for name in product_commands():
        command = load_command_class(get_commands()[name], name)
        parsers = {name: command.create_parser("groundhog", name)}
        if hasattr(command, "actions"):
            parsers = {f"{name} {action}": parser for action, parser in command.actions.choices.items()}
        for words, parser in parsers.items():
            assert f"`{words}" in reference
            for option in set(re.findall(r"(?<=[ \[(])--[a-z-]+", parser.format_usage())) - {"--help"}:
                assert re.search(rf"{option}\b", reference), (words, option)


def test_every_setting_and_benchmark_is_documented():
    code = [file for folder in ("groundhog_web", "evaluation", "modelzoo") for file in ROOT.glob(f"{folder}/**/*.py")]
    text = "".join(file.read_text() for file in [*code, ROOT / "docker-compose.yml"])
    for name in {*re.findall(r"GROUNDHOG_[A-Z_]+", text), "DATABASE_URL"}:
        assert f"| `{name}` |" in MANUAL
    for name in BENCHMARKS:
        assert f"./run bench {name}" in MANUAL


def test_links_between_pages_lead_somewhere():
    for file, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (file.parent / target).exists(), (file, target)


def test_the_apis_worked_example_runs(site):
    (example,) = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "api.md"], re.S)
    (site.folder / "outputs.csv").write_text(outputs_csv())
    env = site.serve().env | {"GROUNDHOG_URL": site.url, "TOKEN": site.token}
    output = subprocess.check_output([sys.executable, "-c", example], cwd=site.folder, env=env, text=True)
    assert re.fullmatch(rf"ann {site.url}/invite/\S+\nbob \S+\nThere are no ratings yet.\n", output)
    assert (site.folder / "ratings.csv").read_text(encoding="utf-8-sig").startswith("dialogue,item,rater")


def test_a_command_prints_results_alone_and_bad_input_as_one_message(site):
    (site.folder / "outputs.csv").write_text(outputs_csv())
    bad = site.attempt("study", "create", "s", "--from", "absent.csv")
    assert (bad.returncode, bad.stdout, bad.stderr) == (1, "", "Cannot read absent.csv: No such file or directory.\n")
    assert "There is no corpus named 'c'" in site.attempt("experiment", "c", "--settings", "B,G2").stderr
    assert (
        site.run("study", "create", "s", "--from", "outputs.csv")
        == "Opened s: 5 pairs from 2 systems (CANARY_7, plover-2b).\n"
    )
    assert re.fullmatch(r"Ann Lee\thttp://127.0.0.1:8000/invite/\S+\n", site.run("study", "invite", "s", "Ann Lee"))
