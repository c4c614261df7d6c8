"""From a thread's posts to dialogues."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from groundhog_common.text import storable
from modelzoo.corpora.posts import Post
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import FIRST_TARGET, SPLITS, Dialogue, LabelledTurn

GONE = ("", "[deleted]", "[removed]")
TOO_SHORT = "posts in threads or branches of fewer than three turns"
NEW_TURNS = 16  # in one dialogue, besides the ancestors that they need
MOST_ANCESTORS = 48  # as many as a model can read; a cap keeps a long chain from growing as its square
MENTION = re.compile(r"\b(?:u|(?<=reddit\.com/)user)/([\w-]{3,20})")
NAME_LIKE = re.compile(r"\b(?![a-z]+\b)(?=[\w-]{0,19}(?:[\d_]|[a-z][A-Z]))[A-Za-z_][\w-]{2,19}\b")


@dataclass(frozen=True)
class Filters:
    subreddits: Sequence[str] = ()
    phrases: Sequence[str] = ()

    def allows(self, post: Post) -> bool:
        wanted = (name.casefold().removeprefix("/").removeprefix("r/") for name in self.subreddits)
        return not self.subreddits or post.subreddit.casefold() in wanted

    def matches(self, texts: Sequence[str]) -> bool:
        return not self.phrases or any(p.casefold() in text.casefold() for text in texts for p in self.phrases)


def plain(text: str) -> str:
    """Reddit escapes &, < and >, and its editor leaves zero-width spaces."""
    return storable(html.unescape(text)).replace("&#x200B;", "").replace("\u200b", "").strip()


def in_time_order(posts: Sequence[Post]) -> list[Post]:
    """Reddit's ids rise with time, so they settle ties and stand in for missing times. A parent comes first."""
    timed = all(post.time is not None for post in posts)
    known = {post.id for post in posts}
    ordered: dict[str, Post] = {}
    waiting = defaultdict(list)
    for post in sorted(posts, key=lambda p: (p.time if timed else 0, p.parent is not None, len(p.id), p.id)):
        if post.parent in known and post.parent not in ordered:
            waiting[post.parent].append(post)
            continue
        ready = [post]
        while ready:
            post = ready.pop()
            ordered[post.id] = post
            ready += reversed(waiting.pop(post.id, []))
    return list(ordered.values())


def as_a_chat(posts: Sequence[Post]) -> list[Post]:
    """With no links, ids are not Reddit's and say nothing of the order. The file's order settles ties."""
    timed = all(post.time is not None for post in posts)
    return sorted(posts, key=lambda post: (post.time or 0) if timed else 0)


def whole(chat: list[Post], report: ImportReport) -> list[list[Post]]:
    if len(chat) <= FIRST_TARGET:
        report.skipped[TOO_SHORT] += len(chat)
        return []
    report.changed["conversations with no reply links, read in order of time or else of the file"] += 1
    return [chat]


def dialogues_from(posts: Sequence[Post], filters: Filters, report: ImportReport) -> Iterator[Dialogue]:
    distinct = list({post.id: post for post in posts}.values())
    report.skipped["second copies of a post"] += len(posts) - len(distinct)
    title = plain(next((post.title for post in distinct if post.title), ""))
    if filters.phrases and not filters.matches([title, *(plain(post.text) for post in distinct)]):
        report.skipped["threads without a key phrase"] += 1
        return
    linked = len(distinct) == 1 or any(post.parent for post in distinct)
    ordered = in_time_order(distinct) if linked else as_a_chat(distinct)
    report.skipped["posts that reply to each other in a circle"] += len(distinct) - len(ordered)
    aliases = {author: f"user{n}" for n, author in enumerate(dict.fromkeys(map(speaker_of, ordered)), 1)}
    title = without_names(title, aliases)
    kept = []
    for post in ordered:
        text = without_names(plain(post.text), aliases)
        if linked and post.parent is None and text in GONE:
            text = title  # a link post says nothing else
        if text in GONE:
            report.skipped["deleted or empty posts"] += 1
        else:
            kept.append(post._replace(text=text, author=aliases[speaker_of(post)]))
    split = max((post.split for post in posts if post.split), key=SPLITS.index, default=None)
    parts = [part for tree in trees(kept, report) for part in cut(tree)] if linked else whole(kept, report)
    if parts and linked and not title:
        report.changed["threads with no submission, and so no title"] += 1
    for number, part in enumerate(parts, 1):
        thread = posts[0].thread
        yield Dialogue(thread if len(parts) == 1 else f"{thread}.{number}", thread, turns_of(part), title, "", split)


def speaker_of(post: Post) -> str:
    """Deleted accounts are not one person."""
    return f"[{post.id}]" if post.author in GONE else post.author


def without_names(text: str, aliases: dict[str, str]) -> str:
    """Replaces u/name, and the bare name of someone in the thread where it cannot be an ordinary word."""
    text = MENTION.sub(lambda match: "u/" + aliases.get(match[1], "someone"), text)
    return NAME_LIKE.sub(lambda match: aliases.get(match[0], match[0]), text)


def trees(posts: list[Post], report: ImportReport) -> Iterator[list[Post]]:
    """A post whose parent is gone starts a tree of its own, so that no target answers something unseen."""
    root_of: dict[str | None, str] = {}
    members = defaultdict(list)
    for post in posts:
        root_of[post.id] = root_of.get(post.parent, post.id)
        members[root_of[post.id]].append(post)
    for tree in members.values():
        if len(tree) > FIRST_TARGET:
            if tree[0].parent is not None:
                report.changed["branches that start below a deleted or missing post"] += 1
            yield tree
        else:
            report.skipped[TOO_SHORT] += len(tree)


def cut(tree: list[Post]) -> Iterator[list[Post]]:
    """Branch by branch. Each part has the tree's first two turns, so every later turn is a target."""
    place = {post.id: number for number, post in enumerate(tree)}
    parents = [place.get(post.parent or "", -1) for post in tree]
    children = defaultdict(list)
    for number, parent in enumerate(parents):
        children[parent].append(number)
    walk, stack = [], [0]
    while stack:
        walk.append(stack.pop())
        stack += reversed(children[walk[-1]])
    targets = [number for number in walk if number >= FIRST_TARGET]
    for start in range(0, len(targets), NEW_TURNS):
        part = {*range(FIRST_TARGET), *targets[start : start + NEW_TURNS]}
        # In a depth-first walk, only the first turn's ancestors can lie outside the part.
        ancestor = parents[targets[start]]
        for _ in range(MOST_ANCESTORS):
            if ancestor >= 0:
                part.add(ancestor)
                ancestor = parents[ancestor]
        # A walk can climb above the kept ancestors and go down another branch.
        part |= {parents[number] for number in targets[start : start + NEW_TURNS]}
        yield [tree[number] for number in sorted(part)]


def turns_of(posts: Sequence[Post]) -> tuple[LabelledTurn, ...]:
    place: dict[str | None, int] = {post.id: number for number, post in enumerate(posts)}
    return tuple(LabelledTurn(post.id, post.author, post.text, place.get(post.parent), post.act) for post in posts)
