"""Loads all that a server needs, so that the storm can fork one in a moment. It does not open the database."""

from importlib import import_module

from django.core.management import call_command
from django.template.loader import get_template

import_module("groundhog_web.wsgi")
import_module("groundhog_web.urls")
import_module("groundhog_web.server")
get_template("rate/screen.html")


def serve(port: int) -> None:
    with open("/dev/null", "w") as nowhere:  # noqa: PTH123
        call_command("serve", port=port, stderr=nowhere)
