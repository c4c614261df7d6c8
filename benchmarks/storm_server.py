"""Loads all that a server needs, so that the storm can fork one in a moment. It does not open the database."""

from importlib import import_module
from io import StringIO

from django.apps import apps
from django.core.management import call_command
from django.template.loader import get_template

import_module("groundhog_web.wsgi")
import_module("groundhog_web.urls")
import_module("groundhog_web.server")
get_template("rate/screen.html")


def serve(port: int) -> None:
    # Each process takes a hundredth of the limit on requests, so a hundred in a minute would use it all up.
    apps.get_model("throttle", "Window").objects.all().delete()
    call_command("serve", port=port, stderr=StringIO())
