"""Fills the `.venv` that `./run` made, a part at a time, so that a study never waits for torch.

It uses the standard library alone, since it runs before anything is installed. Run it with the names of parts.
"""

import fcntl
import hashlib
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib import metadata
from pathlib import Path

from groundhog_common.gpus import TORCH_INDEX, nvidia_gpus, torch_build
from groundhog_common.lifeline import PROJECT

VENV = Path(sys.prefix)
NEWEST_PINNED_PYTHON = (3, 14)  # a newer one has no wheels of the pinned versions, so it gets the latest
PARTS = {
    "studies": "what studies need (about 750 MB)",
    "models": "transformers and the other libraries for models (about 300 MB)",
    "amr": "amrlib and spaCy, for the AMR layer (about 150 MB)",
    "dev": "the tools for tests and benchmarks (about 700 MB)",
}
TORCH_BUILDS = {"cpu": "for the CPU (about 750 MB)", "cu126": "for CUDA 12.6 (about 6 GB)"}


def stamp(part: str) -> Path:
    return VENV / f"installed-{part}"


def fingerprint() -> str:
    texts = [str(PROJECT).encode(), *((PROJECT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))]
    return hashlib.sha256(b"".join(texts)).hexdigest()


def is_current(part: str) -> bool:
    return stamp(part).exists() and stamp(part).read_text() == fingerprint()


def missing(parts: list[str]) -> list[str]:
    """None in an environment that `./run` did not make: that one is its owner's."""
    is_ours = stamp("studies").exists() and VENV.resolve() == (PROJECT / ".venv").resolve()
    return [part for part in parts if is_ours and not is_current(part)]


def requirements(part: str) -> list[str]:
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    if part in project["project"]["optional-dependencies"]:
        listed = project["project"]["optional-dependencies"][part]
        return [line for line in listed if name_in(line) != project["project"]["name"]]
    for_models = project["tool"]["groundhog"]["only-for-models"]
    return [line for line in project["project"]["dependencies"] if (name_in(line) in for_models) == (part == "models")]


def name_in(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def pip(*arguments: str, silent: bool = False) -> bool:
    # The project's metadata names every part, so pip would warn of those that are yet to come.
    options = ["--quiet", "--no-warn-conflicts"]
    if sys.version_info[:2] <= NEWEST_PINNED_PYTHON:
        options += ["--constraint", str(PROJECT / "constraints.txt")]
    output = subprocess.DEVNULL if silent else sys.stderr
    command = [sys.executable, "-m", "pip", "install", *options, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode == 0


def pinned_torch() -> str:
    return re.findall(r"^torch==(\S+)", (PROJECT / "constraints.txt").read_text(encoding="utf-8"), re.MULTILINE)[0]


def install_torch() -> None:
    """The build that this machine can use. Where that is PyPI's, or cannot be had, the requirements bring PyPI's."""
    version = pinned_torch()
    if any(found.version.partition("+")[0] == version for found in metadata.distributions(name="torch")):
        return  # its owner may have chosen this build
    if platform.system() != "Linux":
        say(f"Installing torch {version} (about 500 MB).")
        return
    build = torch_build(nvidia_gpus())
    if build in TORCH_BUILDS:
        say(f"Installing torch {version} {TORCH_BUILDS[build]}.")
        # pip's own sources come first, since a mirror may have it.
        for source in ([], ["--index-url", f"{TORCH_INDEX}/{build}", "--retries", "1", "--timeout", "20"]):
            if pip("--no-deps", *source, f"torch=={version}+{build}", silent=True):
                return
        say(f"That build could not be had from {TORCH_INDEX} or from pip's own sources.")
    say(f"Installing PyPI's torch {version}, with its CUDA libraries (about 5 GB).")


def forget_unfinished() -> None:
    """pip writes INSTALLER last. It would take a package that a kill cut short for a whole one."""
    for record in Path(sysconfig.get_path("purelib")).glob("*.dist-info"):
        if not (record / "INSTALLER").exists():
            shutil.rmtree(record)


def install(part: str) -> None:
    forget_unfinished()
    if part == "models":
        install_torch()
    say(f"Installing {PARTS[part]} into {VENV}.")
    if not pip(*requirements(part)) or (part == "studies" and not pip("--no-deps", "--editable", str(PROJECT))):
        unsupported = " torch may have no build for this Python or machine; studies work without it."
        sys.exit("pip failed, for the reason above." + (unsupported if part == "models" else ""))
    stamp(part).write_text(fingerprint())


def main(parts: list[str]) -> None:
    if all(map(is_current, parts)):
        return
    with (VENV / "installing.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another worker may be at it
        for part in parts:
            if not is_current(part):
                install(part)


if __name__ == "__main__":
    main(sys.argv[1:])
