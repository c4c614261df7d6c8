from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from groundhog_web.accounts.admins import FIRST_ADMIN, admin_named, sign_in_link


class Command(commands.Command):
    help = "Prints a single-use admin sign-in link"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", nargs="?", default=FIRST_ADMIN, help="made if there is no such admin")

    def handle(self, *, user: str, **options: Any) -> None:
        self.say(sign_in_link(admin_named(user)))
