"""A job's child process."""

import errno
import os
import signal
import sys
import traceback
from importlib import import_module

import django

from groundhog_common.errors import InputError
from groundhog_common.free_memory import be_killed_first
from groundhog_common.lifeline import when_parent_ends
from groundhog_common.memory import starting_process
from groundhog_common.text import storable
from modelzoo.jobs.terminal import without_terminal_codes

BELOW_THE_WEB_SERVER = 10


def cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if getattr(error, "errno", None) == errno.ENOSPC or "No space left on device" in str(error):
        return "The disk is full. Free some space, by deleting a model for instance, then retry."
    return f"{type(error).__name__}: {error}"


def main(pk: int, attempt: int) -> int:
    when_parent_ends(lambda: os.killpg(0, signal.SIGKILL))
    os.nice(BELOW_THE_WEB_SERVER)
    be_killed_first()
    with starting_process():
        django.setup()
    from django.db import InterfaceError, OperationalError, connection

    from modelzoo.jobs import queue
    from modelzoo.jobs.attempt import Attempt, Superseded
    from modelzoo.jobs.supervisor import LOST_DATABASE
    from modelzoo.models import Job

    try:
        if job := Job.objects.filter(pk=pk, attempt=attempt).first():
            try:
                with starting_process():
                    runner = import_module(f"modelzoo.runners.{job.kind}")
                runner.run(Attempt(job))
            except (Superseded, InterfaceError, OperationalError):
                raise
            except Exception as error:
                if not isinstance(error, InputError):
                    traceback.print_exc()
                connection.close()
                queue.fail(job, storable(without_terminal_codes(cause(error))))
    except Superseded:
        pass
    except (InterfaceError, OperationalError) as error:
        print(f"The database failed: {error}")
        return LOST_DATABASE
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
