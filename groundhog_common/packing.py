"""Files that are packed with gzip, bzip2 or zstd."""

import bz2
import gzip
import zlib
from collections.abc import Callable
from typing import Any

import zstandard

UNPACK: dict[str, Callable[[Any], Any]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
    # Reddit's dumps use a window above the default limit.
    ".zst": lambda stream: zstandard.ZstdDecompressor(max_window_size=2**31).stream_reader(
        stream, read_across_frames=True
    ),
}
DAMAGE = (OSError, EOFError, zlib.error, zstandard.ZstdError)
