"""A Celery worker, and beside its one job slot the heartbeat and the sweep."""

import logging
import os
import shutil
import signal
import socket
import subprocess
import threading
import warnings
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models.functions import Now

from groundhog_common.lifeline import when_parent_ends
from modelzoo.jobs import queue, tasks
from modelzoo.jobs.celery import app
from modelzoo.models import Worker

SWEEP_SECONDS = 4

logger = logging.getLogger(__name__)


def run_worker(*, child: bool) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"

    def stop(**_: Any) -> None:
        tasks.stopping.set()

    if child:
        when_parent_ends(lambda: os.kill(os.getpid(), signal.SIGTERM))
    signals.worker_shutting_down.connect(stop, weak=False)
    # The warning about root is about pickled messages, and this app accepts only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    sweeper = threading.Thread(target=sweep, args=(name,), daemon=True)
    sweeper.start()
    try:
        app.Worker(hostname=name, quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True).start()
    finally:
        stop()
        sweeper.join(5)
        with tasks.slot:
            Worker.objects.filter(name=name).delete()


def sweep(name: str) -> None:
    devices = describe_devices()
    while not tasks.stopping.is_set():
        try:
            state = {"seen_at": Now(), "devices": devices, "free_bytes": shutil.disk_usage(settings.HOME).free}
            Worker.objects.update_or_create(name=name, defaults=state)
            queue.requeue_expired()
            # An idle worker and a waiting job mean that a message was lost.
            if not tasks.slot.locked():
                queue.send(queue.startable()[:1])
        except DatabaseError as error:
            logger.warning("The worker cannot reach the database: %s", error)
            connection.close()
        tasks.stopping.wait(SWEEP_SECONDS)


def describe_devices() -> str:
    """Asks the driver, because only a job's process imports torch."""
    devices = [f"{os.cpu_count()} CPU cores"]
    if tool := shutil.which("nvidia-smi"):
        answer = subprocess.run([tool, "--query-gpu=name", "--format=csv,noheader"], capture_output=True, text=True)
        if answer.returncode == 0:
            devices += answer.stdout.splitlines()
    return ", ".join(devices)
