from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from transformers import AutoTokenizer

from groundhog_common.errors import InputError

FEWEST_TOKENS = 20


@contextmanager
def loading(source: str) -> Iterator[None]:
    """Turns a failure to fetch or read a pretrained model into what to do next."""
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error.__cause__, GatedRepoError):
            raise InputError(
                f"The model {source} is gated. Accept its terms on its page at huggingface.co, set HF_TOKEN in the "
                "worker's environment to a token of that account, and start the worker again."
            ) from error
        if isinstance(error.__cause__, RepositoryNotFoundError):
            raise InputError(
                f"There is no model {source} on the hub, and no such folder. Check its name; for a private model, "
                "set HF_TOKEN in the worker's environment."
            ) from error
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Could not load the model {source}. Check its name and that this machine reaches huggingface.co, or "
            f"download it elsewhere and give its folder. The cause: {cause}"
        ) from error


def read_tokenizer(source: str) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    check_tokenizer(tokenizer, source)
    return tokenizer


def check_tokenizer(tokenizer: Any, source: str) -> None:
    """Where the files are missing, transformers makes one of special tokens alone, which reads every text alike."""
    if len(tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()) < FEWEST_TOKENS:
        raise InputError(
            f"The model {source} has no tokenizer. Put its tokenizer.json, or its vocabulary files, beside its weights."
        )
