"""Reddit's own records: lines of a dump, and the API's listings."""

import math
from collections.abc import Iterator
from typing import Any

from groundhog_common.errors import InputError
from groundhog_common.text import id_value, text_value
from modelzoo.corpora.posts import Post
from modelzoo.corpora.report import ImportReport


def is_post(record: dict[str, Any]) -> bool:
    return "link_id" in record or ({"title", "created_utc"} <= record.keys() and "turns" not in record)


def timestamp(value: Any, where: str) -> float | None:
    try:
        time = None if value is None else float(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{where}: the time must be a number of seconds.") from error
    return time if time is not None and math.isfinite(time) else None


def post_from(record: dict[str, Any], where: str) -> Post:
    def name(key: str) -> str:
        if not (value := id_value(record.get(key), f"{where}: `{key}`")):
            raise InputError(f"{where}: `{key}` is missing, so this is not a Reddit comment or submission.")
        return value

    def text(key: str) -> str:
        return text_value(record.get(key), f"{where}: `{key}`")

    time = timestamp(record.get("created_utc"), where)
    if "link_id" in record:
        key = "t1_" + name("id").removeprefix("t1_")
        return Post(name("link_id"), key, name("parent_id"), text("author"), text("body"), time, "", text("subreddit"))
    key = "t3_" + name("id").removeprefix("t3_")
    return Post(key, key, None, text("author"), text("selftext"), time, text("title"), text("subreddit"))


def listing_posts(listing: dict[str, Any], where: str, report: ImportReport) -> Iterator[Post]:
    waiting = [listing]
    try:
        while waiting:
            thing = waiting.pop()
            if thing["kind"] == "Listing":
                waiting += thing["data"]["children"]
            elif thing["kind"] == "more":
                report.skipped["stubs for comments that the listing did not load"] += 1
            else:
                yield post_from(thing["data"], where)
                waiting += filter(None, [thing["data"].get("replies")])
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{where} is not a listing as Reddit's API returns it (at {error}).") from error
