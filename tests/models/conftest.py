import pytest

from modelzoo.corpora.detect import read_corpus
from modelzoo.dialogue import examples
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.devices import best_device
from modelzoo.nn.options import RECIPES, SETTINGS
from tests.support.tiny import SAMPLE


@pytest.fixture(scope="session")
def sample():
    return list(examples(read_corpus([SAMPLE])[0]))


@pytest.fixture
def device():
    """The models' tests run on a GPU where there is one."""
    return best_device()


@pytest.fixture
def make(tiny_bart, device):
    def make(setting, caps=RECIPES["quick"].caps, base=tiny_bart, light=False):
        checkpoint = Checkpoint.from_base(base, SETTINGS[setting], caps, light=light)
        checkpoint.model.to(device)
        return checkpoint

    return make
