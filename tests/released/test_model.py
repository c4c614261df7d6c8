import json
import zipfile
from pathlib import Path

from tests.released.scripted_model import replies_of, write_weights


def test_a_released_model_gives_the_same_replies(tmp_path):
    zipfile.ZipFile(Path(__file__).parent / "0.1.0" / "model.zip").extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    write_weights(tmp_path, expected["shapes"])
    assert replies_of(tmp_path) == expected["replies"]
    assert len(set(expected["replies"]["sample"])) == 6
