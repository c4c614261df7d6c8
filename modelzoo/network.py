"""Downloads, and requests that wait and try again."""

import os
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from groundhog_common.errors import InputError
from modelzoo.progress import Progress

TRIES = 6
LONGEST_WAIT = 120.0
BUSY = (408, 409, 429, 500, 502, 503, 504, 529)


def download(url: str, target: Path, progress: Progress) -> Path:
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(f".{os.getpid()}.part")
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response, draft.open("wb") as file:
            response.raise_for_status()
            progress.stage(f"Downloading {target.name} (bytes)", int(response.headers.get("Content-Length", 0)))
            for chunk in response.iter_bytes():
                progress.advance(file.write(chunk))
        return draft.replace(target)
    except httpx.HTTPError as error:
        raise InputError(
            f"Could not download {url} ({str(error).splitlines()[0] if str(error) else type(error).__name__}). "
            f"Fetch it on another machine and save it as {target}."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def with_retries(
    send: Callable[[], httpx.Response], busy: Callable[[httpx.Response], bool], least_wait: float, progress: Progress
) -> httpx.Response:
    """The last try's response or error is the caller's to explain."""
    for attempt in range(TRIES - 1):
        try:
            response = send()
            if not busy(response):
                return response
            asked = retry_after(response.headers)
            cause = "is busy" if response.is_success else f"answered {response.status_code} {response.reason_phrase}"
        except httpx.TransportError as error:
            asked, cause = None, f"could not be reached ({type(error).__name__})"
        wanted = least_wait * 2**attempt if asked is None else max(asked, least_wait)
        seconds = min(wanted, LONGEST_WAIT)
        progress.wait(seconds, f"The server {cause.strip()}; try {attempt + 2} of {TRIES} follows in {seconds:.0f} s")
    return send()


def retry_after(headers: httpx.Headers) -> float | None:
    if headers.get("Retry-After-Ms", "").isdecimal():
        return int(headers["Retry-After-Ms"]) / 1000
    value = headers.get("Retry-After", "")
    try:
        return int(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
