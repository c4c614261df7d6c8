from collections.abc import Iterator
from contextlib import contextmanager

from groundhog_web.core.errors import InputError


@contextmanager
def loading(source: str) -> Iterator[None]:
    """Turns a failure to fetch or read a pretrained model into what to do next."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the model {source}. Check its name and that this machine reaches huggingface.co, or "
            f"download it elsewhere and give its folder. The cause: {str(error).strip().splitlines()[0]}"
        ) from error
