"""Public corpora that can be imported by name."""

from pathlib import Path

from modelzoo.network import download
from modelzoo.progress import Progress

PUBLIC = {
    "cmu-dog": "https://github.com/festvox/datasets-CMU_DoG/archive/618a14f27546165859305649aa84e6ac8710bb63.zip",
    "coarse-discourse": (
        "http://zissou.infosci.cornell.edu/convokit/datasets/reddit-coarse-discourse-corpus/"
        "reddit-coarse-discourse-corpus.zip"
    ),
}


def local_path(path: Path, downloads: Path, progress: Progress) -> Path:
    """A file or folder that exists wins over a public corpus of that name."""
    name = str(path).casefold().replace("_", "-").replace(" ", "-")
    if path.exists() or name not in PUBLIC:
        return path
    return download(PUBLIC[name], downloads / f"{name}.zip", progress)
