import pytest

from modelzoo.corpora.detect import read_corpus
from modelzoo.dialogue import examples
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.options import RECIPES, SETTINGS
from tests.support.tiny import SAMPLE


@pytest.fixture(scope="session")
def sample():
    return list(examples(read_corpus([SAMPLE])[0]))


@pytest.fixture
def make(tiny_bart):
    return lambda setting, caps=RECIPES["quick"].caps: Checkpoint.from_base(tiny_bart, SETTINGS[setting], caps)
