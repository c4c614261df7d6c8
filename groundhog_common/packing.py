"""Files that are packed with gzip, bzip2 or zstd. Each reader raises an error where a file is cut short."""

import bz2
import gzip
import sys
import zlib
from collections.abc import Callable
from typing import Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UNPACK: dict[str, Callable[[Any], Any]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
    # Reddit's dumps use a window above the default limit.
    ".zst": lambda stream: zstd.open(stream, options={zstd.DecompressionParameter.window_log_max: 31}),
}
DAMAGE = (OSError, EOFError, zlib.error, zstd.ZstdError)
