"""A cap on requests, against a script that has run away. It counts by credential, since a proxy hides addresses."""

import time
from collections import Counter
from functools import lru_cache

from groundhog_common import limits


@lru_cache(maxsize=1)
def counts_in(minute: int) -> Counter[str]:
    return Counter()


def too_fast(who: str) -> bool:
    counts = counts_in(int(time.time() // 60))
    counts[who] += 1
    return counts[who] > limits.REQUESTS_A_MINUTE
