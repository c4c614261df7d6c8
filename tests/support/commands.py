"""Commands run in this process, and the options that their questions offer."""

import io
import re
import shlex

from django.core.management import call_command


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def offered(error, statement=""):
    """The options of the first answer that has `statement` in it."""
    answers = re.findall(r"^  If (.*), add: (.*)$", str(error.value), re.MULTILINE)
    return next(shlex.split(options) for said, options in answers if statement in said)
