from contextlib import closing
from pathlib import Path
from typing import Any

from groundhog_common.web import commands
from modelzoo import stored
from modelzoo.corpora import jsonl
from modelzoo.corpora.public import PUBLIC
from modelzoo.jobs.follow import TerminalProgress
from modelzoo.management.options import add_options, read_options
from modelzoo.models import Corpus
from modelzoo.workflows import import_corpus


class Command(commands.CommandGroup):
    help = "Imports, exports and lists corpora"

    def add_actions(self) -> None:
        add = self.action("import", "Detects the format, and prints what it kept and skipped")
        add.add_argument(
            "paths", nargs="+", type=Path, metavar="PATH", help=f"files, folders, or {' or '.join(PUBLIC)}"
        )
        add_options(add, import_corpus.Options)
        self.action("export", "Prints dialogue JSONL", "name")
        self.action("list", "Lists the corpora")

    def handle_import(self, *, paths: list[Path], **parsed: Any) -> None:
        options = read_options(import_corpus.Options, parsed)
        with closing(TerminalProgress()) as progress:
            corpus = import_corpus.import_corpus(options.name, paths, progress, options.filters)
        self.say("\n".join([*corpus.report, self.splits(corpus)]))

    def handle_export(self, *, name: str, **options: Any) -> None:
        self.emit(jsonl.lines(stored.dialogues_of(stored.corpus_named(name))))

    def handle_list(self, **options: Any) -> None:
        for corpus in Corpus.objects.filter(ready=True).order_by("name"):
            self.say(f"{corpus.name}\t{self.splits(corpus)}")

    def splits(self, corpus: Corpus) -> str:
        return "Dialogues: " + ", ".join(f"{split} {counts['dialogues']:,}" for split, counts in corpus.splits)
