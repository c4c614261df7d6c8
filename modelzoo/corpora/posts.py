"""Posts from any Reddit source, gathered by thread on disk, since dumps list them by time."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from modelzoo.corpora.formats import Source


class Post(NamedTuple):
    thread: str
    id: str
    parent: str | None  # None for the submission
    author: str
    text: str
    time: float | None = None
    title: str = ""  # the thread's
    subreddit: str = ""
    act: str | None = None
    split: str | None = None


class PostStore:
    def __init__(self) -> None:
        # With no name, SQLite uses a temporary file.
        self.database = sqlite3.connect("")
        self.database.execute(f"CREATE TABLE posts (source, {', '.join(Post._fields)})")
        self.numbers: dict[Source, int] = {}

    def add(self, post: Post, source: Source) -> None:
        number = self.numbers.setdefault(source, len(self.numbers))
        self.database.execute(f"INSERT INTO posts VALUES (?{', ?' * len(post)})", (number, *post))

    def threads(self) -> Iterator[tuple[Source, list[Post]]]:
        """Each with the first source that has it. Sources that use one id for different threads stay apart."""
        sources = list(self.numbers)
        rows = self.database.execute("SELECT * FROM posts ORDER BY thread, rowid")
        for _, thread_rows in groupby(rows, key=lambda row: row[1]):
            threads: list[tuple[Source, list[Post]]] = []
            for number, source_rows in groupby(thread_rows, key=lambda row: row[0]):
                posts = [Post._make(row[1:]) for row in source_rows]
                if earlier := next((found for _, found in threads if same_thread(found, posts)), None):
                    earlier += posts
                else:
                    threads.append((sources[number], posts))
            yield from threads

    def close(self) -> None:
        self.database.close()


def same_thread(earlier: list[Post], later: list[Post]) -> bool:
    """Of two sources' posts under one thread id."""
    if earlier[0].thread.startswith("t3_"):  # Reddit's ids name one thread everywhere, though its posts get edited
        return True
    texts = {post.id: post.text for post in earlier}
    if any(texts.get(post.id, post.text) != post.text for post in later):
        return False
    openings = [{post.id for post in posts if post.parent is None} for posts in (earlier, later)]
    return not all(openings) or not openings[0].isdisjoint(openings[1])
