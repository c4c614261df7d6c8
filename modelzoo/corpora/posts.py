"""Posts from any Reddit source, gathered by thread on disk, since dumps list them by time."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple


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
        self.database.execute(f"CREATE TABLE posts ({', '.join(Post._fields)})")

    def add(self, post: Post) -> None:
        self.database.execute(f"INSERT INTO posts VALUES ({', '.join('?' * len(post))})", post)

    def threads(self) -> Iterator[list[Post]]:
        rows = map(Post._make, self.database.execute("SELECT * FROM posts ORDER BY thread, rowid"))
        return (list(posts) for _, posts in groupby(rows, key=lambda post: post.thread))

    def close(self) -> None:
        self.database.close()
