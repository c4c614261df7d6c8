"""Sources number their dialogues without knowing of each other, so an id may need another name in the corpus."""

from collections import Counter
from dataclasses import replace

from groundhog_common.errors import InputError
from modelzoo.corpora.formats import Format, Source
from modelzoo.corpora.report import ImportReport
from modelzoo.dialogue import Dialogue

# These give each dialogue of a file its own id, and may go on with a thread in another file.
NAMED_THREADS = (Format.JSONL, Format.CMU_DOG, Format.AUTHORS)
# Here an id that repeats in a file is that of a thread: STAC gives each dialogue the id of its game.
THREADS_IN_A_FILE = (Format.UNITS, Format.CONVOKIT, Format.REDDIT)


class Names:
    def __init__(self) -> None:
        self.uses: Counter[str] = Counter()

    def take(self, wanted: str) -> str:
        """The name itself if it is free, then `name~2`, `name~3` and so on."""
        name = wanted
        while name in self.uses:
            self.uses[wanted] += 1
            name = f"{wanted}~{self.uses[wanted]}"
        self.uses[name] = 1
        return name


class Ids:
    def __init__(self, report: ImportReport) -> None:
        self.report = report
        self.dialogue_names, self.thread_names = Names(), Names()
        self.seen: set[tuple[Source, str]] = set()
        self.by_content: dict[int, tuple[str, str]] = {}
        self.threads: dict[tuple[Source | Format, str], str] = {}

    def distinct(self, dialogue: Dialogue, source: Source) -> Dialogue:
        """Only a second copy of a dialogue gets the id of an earlier one."""
        if not dialogue.turns:  # it will be left out, so it takes no id
            return dialogue
        content = hash(replace(dialogue, split=None))
        if content not in self.by_content:
            if source.format in NAMED_THREADS and (source, dialogue.id) in self.seen:
                raise InputError(f"Two different dialogues have the id {dialogue.id!r}. Give each its own id.")
            key = self.dialogue_names.take(dialogue.id)
            if key != dialogue.id:
                self.report.changed["dialogues whose id was taken, and now ends in ~2, ~3 and so on"] += 1
            self.by_content[content] = key, self.thread_of(dialogue, source, renamed=key != dialogue.id)
        self.seen.add((source, dialogue.id))
        key, thread = self.by_content[content]
        return replace(dialogue, id=key, thread=thread)

    def thread_of(self, dialogue: Dialogue, source: Source, renamed: bool) -> str:
        if source.format not in (*NAMED_THREADS, *THREADS_IN_A_FILE):
            return self.thread_names.take(dialogue.thread)
        # A file that uses another's id for a different dialogue does not share that one's thread either.
        own = renamed or source.format in THREADS_IN_A_FILE or (source, dialogue.thread) in self.threads
        place = (source if own else source.format, dialogue.thread)
        if place not in self.threads:
            self.threads[place] = self.thread_names.take(dialogue.thread)
        return self.threads[place]
