import json

import pytest

from groundhog_common.errors import InputError
from modelzoo.annotation.discourse.parser import FORMAT, DiscourseParser


def test_a_parser_from_a_newer_release_is_refused(tmp_path):
    (tmp_path / "parser.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(InputError, match="saved by a newer GroundHog"):
        DiscourseParser.load(tmp_path)
