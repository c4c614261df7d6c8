"""The `groundhog` command, which is also manage.py."""

import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from groundhog_common.errors import InputError
from groundhog_common.memory import starting_process


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "groundhog_web.settings"
    try:
        if sys.argv[1:] in ([], ["help"], ["-h"], ["--help"]):
            print(overview())
        else:
            # Loaded first, so that Django does not take the value of `experiment --settings` for a module.
            load_command(sys.argv[1])
            execute_from_command_line(["groundhog", *sys.argv[1:]])
            sys.stdout.flush()
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os._exit(0)


@starting_process()
def load_command(name: str) -> None:
    django.setup()
    if app := get_commands().get(name):
        load_command_class(app, name)


def product_commands() -> dict[str, str]:
    django.setup()
    return {
        name: load_command_class(app, name).help
        for name, app in sorted(get_commands().items())
        if app in ("groundhog_web", "evaluation", "modelzoo")
    }


def overview() -> str:
    rows = "\n".join(f"  {name:<17}{summary}" for name, summary in product_commands().items())
    return f"usage: groundhog COMMAND ...\n\n{rows}\n\n`groundhog COMMAND --help` lists a command's options."
