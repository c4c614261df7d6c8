import logging
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import penman

from groundhog_common.errors import InputError
from modelzoo.annotation.layers import DEFAULT_AMR, lacks
from modelzoo.dialogue import Dialogue, LabelledTurn
from modelzoo.network import download
from modelzoo.nn.devices import best_device
from modelzoo.nn.hub import check_tokenizer, loading
from modelzoo.progress import Progress
from modelzoo.text import amr
from modelzoo.text.cleaning import clean
from modelzoo.text.sentences import sentences

RELEASE = f"{DEFAULT_AMR}-v0_1_0"
URL = f"https://github.com/bjascob/amrlib-models/releases/download/{RELEASE}/model_{RELEASE}.tar.gz"
MOST_SENTENCES = 20  # of one turn; their graphs are already more than a model reads


def default_model(downloads: Path, progress: Progress) -> Path:
    folder = downloads / f"model_{RELEASE}"
    if not folder.exists():
        file = download(URL, downloads / f"model_{RELEASE}.tar.gz", progress)
        with tarfile.open(file) as archive, tempfile.TemporaryDirectory(dir=downloads) as draft:
            unpack(archive, Path(draft))
            (Path(draft) / folder.name).rename(folder)
        file.unlink()
    return folder


def unpack(archive: tarfile.TarFile, folder: Path) -> None:
    """Only plain files, and only into the folder. tarfile's own filter needs Python 3.11.4; Debian 12 has 3.11.2."""
    for member in archive:
        target = (folder / member.name).resolve()
        if member.isfile() and target.is_relative_to(folder.resolve()) and (source := archive.extractfile(member)):
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(source, file)


def require_amrlib() -> None:
    try:
        import amrlib  # noqa: F401
        import unidecode  # noqa: F401
    except ImportError as error:
        raise InputError("The AMR layer needs amrlib. In GroundHog's folder, run: pip install '.[amr]'") from error


class AmrAnnotator:
    def __init__(self, folder: Path, name: str = "", depth: int = amr.DEPTH) -> None:
        require_amrlib()
        import amrlib

        logging.getLogger("amrlib").setLevel(logging.CRITICAL)  # it logs each beam that is not a graph
        self.name, self.depth = name or folder.name, depth
        with loading(str(folder)):
            self.parser = amrlib.load_stog_model(str(folder), device=str(best_device()))
        if hasattr(self.parser, "tokenizer"):  # amrlib's older kinds of model have none
            check_tokenizer(self.parser.tokenizer, self.name)

    def parse(self, texts: Sequence[str]) -> list[str | None]:
        """For each text, the graphs of the sentences that could be parsed; None where there is none."""
        split = [sentences(clean(text))[:MOST_SENTENCES] for text in texts]
        distinct = sorted({sentence for parts in split for sentence in parts})
        graphs = dict(
            zip(distinct, map(self.linearized, self.parser.parse_sents(distinct, add_metadata=False)), strict=True)
        )
        return [" ".join(filter(None, map(graphs.get, parts))) or None for parts in split]

    def linearized(self, graph: str | None) -> str | None:
        try:
            return graph and amr.linearize(graph, self.depth)
        except penman.DecodeError:
            return None

    def annotate(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        texts = list({turn.text for dialogue in dialogues for turn in dialogue.turns if lacks(turn, "amr")})
        found = dict(zip(texts, self.parse(texts), strict=True))

        def parsed(turn: LabelledTurn) -> LabelledTurn:
            return replace(turn, amr=found[turn.text], amr_by=self.name) if lacks(turn, "amr") else turn

        return [replace(dialogue, turns=tuple(map(parsed, dialogue.turns))) for dialogue in dialogues]
