import argparse
import os
import socket
from typing import Any

from django.core.management.base import CommandParser

from groundhog_common.errors import InputError
from groundhog_common.web import commands
from modelzoo.jobs import queue
from modelzoo.jobs.placement import check_workers_device
from modelzoo.jobs.worker import run_worker
from modelzoo.nn.options import DEVICE_VARIABLE, DEVICES, checked_device


class Command(commands.Command):
    help = "Runs a worker alone"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
        parser.add_argument("--check", action="store_true", help="only checks that a worker is alive on this machine")
        parser.add_argument("--device", help=f"{DEVICES}; by default, each job gets a free GPU if there is one")

    def handle(self, *, child: bool, check: bool, device: str | None, **options: Any) -> None:
        if check:
            if not queue.live_workers().filter(name__startswith=f"{socket.gethostname()}:").exists():
                raise InputError("No worker is running on this machine.")
            return
        if device:
            os.environ[DEVICE_VARIABLE] = checked_device(device)
        check_workers_device()
        if not child:
            self.note("The worker is waiting for jobs. Ctrl-C stops it.")
        run_worker(child=child)
