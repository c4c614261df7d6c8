"""The home folder, the secret key and the public address, as the environment gives them."""

import os
import secrets
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import platformdirs
from filelock import FileLock

from groundhog_common.errors import InputError

DEFAULT_URL = "http://127.0.0.1:8000"
SECRET_FILE = "secret-key"


def home() -> Path:
    path = Path(os.environ.get("GROUNDHOG_HOME") or platformdirs.user_data_dir("groundhog")).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"GROUNDHOG_HOME: cannot make the folder {path} ({error.strerror}).") from error
    # Child processes start in other folders.
    os.environ["GROUNDHOG_HOME"] = str(path)
    return path


def secret_key(folder: Path) -> str:
    path = folder / SECRET_FILE
    if not path.exists():
        with FileLock(folder / "secret-key.lock"):
            if not path.exists():
                write_secret_key(folder, secrets.token_urlsafe(50))
    return path.read_text(encoding="ascii").strip()


def write_secret_key(folder: Path, key: str) -> None:
    draft = folder / f"{SECRET_FILE}.new"
    draft.touch(mode=0o600)
    with draft.open("w", encoding="ascii") as stream:
        stream.write(key)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(folder / SECRET_FILE)


def configured_url() -> SplitResult | None:
    text = os.environ.get("GROUNDHOG_URL", "").strip().rstrip("/")
    if not text:
        return None
    problem = InputError(
        f"GROUNDHOG_URL is {text!r}. Give a whole address, such as https://eval.example.org/groundhog."
    )
    try:
        url = urlsplit(text)
        port = url.port
    except ValueError as error:
        raise problem from error
    if url.scheme not in ("http", "https") or not url.hostname or url.query or url.fragment or url.username:
        raise problem
    # Browsers write origins in lower case and without the scheme's own port.
    usual_port = port == {"http": 80, "https": 443}[url.scheme]
    return url._replace(netloc=(url.netloc.rpartition(":")[0] if usual_port else url.netloc).lower())
