import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from groundhog_common.web import commands
from groundhog_common.web.addresses import public_link
from groundhog_web.accounts.admins import admin_named, sign_in_link
from groundhog_web.server import serve


class Command(commands.Command):
    help = "Runs the web server and, on the embedded queue, a worker"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        serve(host, port, self.announce, with_worker=settings.EMBEDDED_QUEUE)

    def announce(self) -> None:
        self.note(f"GroundHog is at {public_link(reverse('home'))} with its data in {settings.HOME}. Ctrl-C stops it.")
        # Anything but a terminal may be a log.
        if sys.stdout.isatty():
            self.say(f"Admin sign-in (works once): {sign_in_link(admin_named())}")
        else:
            self.note("`groundhog admin-link` prints a sign-in link.")
