"""A cap on requests, against a script that has run away. It counts by credential, since a proxy hides addresses."""

from groundhog_common import limits
from groundhog_common.throttle import Throttle

requests = Throttle(limits.REQUESTS_A_MINUTE, seconds=60)


def too_fast(who: str) -> bool:
    return not requests.allows(who)
