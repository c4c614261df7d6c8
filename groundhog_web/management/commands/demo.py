import threading
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import set_script_prefix

from groundhog_common.errors import InputError
from groundhog_common.web import commands
from groundhog_web import demo
from groundhog_web.server import serve
from modelzoo.models import Corpus, Run
from modelzoo.nn.options import checked_device
from modelzoo.workflows.options import DEVICE_HELP


class Command(commands.Command):
    help = "Serves, trains two models, generates replies and opens the study `demo`"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--corpus", type=Path, metavar="PATH", help="by default, a model-written, model-labelled sample"
        )
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--device", help=DEVICE_HELP)

    def handle(self, *, corpus: Path | None, port: int, device: str | None, **options: Any) -> None:
        device = checked_device(device)
        imported = demo.prepare_corpus(corpus, self.note)

        def start() -> None:
            runs = demo.queue_work(imported, demo.richest_setting(imported, self.note), device)
            demo.offer_example(self.say)
            threading.Thread(target=self.finish, args=(imported, runs), daemon=True).start()

        serve("127.0.0.1", port, start, with_worker=True)

    def finish(self, corpus: Corpus, runs: list[Run]) -> None:
        set_script_prefix(f"{settings.PATH_PREFIX}/")  # each thread has its own
        try:
            demo.finish(corpus, runs, self.say)
        except InputError as error:
            self.note(f"{error}\nRun the demo again to go on from here.")
        self.note("The server keeps running. Ctrl-C stops it.")
