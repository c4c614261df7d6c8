"""Finds the sources among the files of a folder or zip."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from groundhog_common.packing import UNPACK
from modelzoo.corpora import cmu_dog, convokit
from modelzoo.corpora.bundle import Bundle
from modelzoo.corpora.files import read_file
from modelzoo.corpora.formats import Format, Source, UnknownFormat
from modelzoo.corpora.posts import Post
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import Dialogue

DATA_FILES = (".json", ".jsonl", ".ndjson", ".txt", ".pkl", ".pickle", *UNPACK)
ABOUT_THE_DATA = ("readme", "license", "licence")


def read_bundle(name: str, bundle: Bundle, report: ImportReport) -> Iterator[tuple[Source, Dialogue | Post]]:
    """A file in no known format is named in the report, unless there is nothing else."""
    chats = cmu_dog.chats(bundle)
    kits = [] if bundle.single else convokit.utterance_files(bundle)
    if chats:
        yield from ((Source(name, Format.CMU_DOG), dialogue) for dialogue in cmu_dog.read(bundle, report))
    for member in kits:
        source = Source(f"{name}/{member}", Format.CONVOKIT)
        yield from ((source, post) for post in convokit.read(bundle, member))
    # Whatever else lies in one of those corpora is about it, or is what it was made from.
    taken = {chat.parents[2] for chat in chats} | {member.parent for member in kits}
    found, refusal, unread = bool(taken), None, []
    for member in bundle.members:
        if not taken.isdisjoint(member.parents):
            unread += [] if cmu_dog.owns(member) or convokit.owns(member) else [member]
        elif bundle.single or member.suffix.lower() in DATA_FILES:
            file = f"{name}/{member}"
            try:
                yield from ((Source(file, kind), entry) for kind, entry in read_file(bundle, member, report))
                found = True
            except UnknownFormat as error:
                refusal = refusal or error
                unread.append(member)
        else:
            unread.append(member)
    if not found:
        raise refusal or UnknownFormat(f"{PurePosixPath(name).name} has no {', '.join(DATA_FILES)} file.")
    report.unread += [member.name for member in unread if not member.name.casefold().startswith(ABOUT_THE_DATA)]
