from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.web import commands
from groundhog_web.accounts.admins import FIRST_ADMIN, admin_named
from groundhog_web.accounts.tokens import new_token


class Command(commands.Command):
    help = "Prints a new API token"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", nargs="?", default=FIRST_ADMIN, help="the admin whose token it is")

    def handle(self, *, user: str, **options: Any) -> None:
        self.say(new_token(admin_named(user), "command line"))
