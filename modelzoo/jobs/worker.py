"""A Celery worker, and beside its one job slot the heartbeat and the sweep."""

import logging
import os
import shutil
import signal
import socket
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
from modelzoo.jobs import device_report, queue, tasks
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
    found = {"devices": device_report.cores()}
    threading.Thread(target=report_devices, args=(found,), daemon=True).start()
    while not tasks.stopping.is_set():
        try:
            state = {"seen_at": Now(), **found, "free_bytes": shutil.disk_usage(settings.HOME).free}
            Worker.objects.update_or_create(name=name, defaults=state)
            queue.requeue_expired()
            # An idle worker and a waiting job mean that a message was lost.
            if not tasks.slot.locked():
                queue.send(queue.startable()[:1])
        except DatabaseError as error:
            logger.warning("The worker cannot reach the database: %s", error)
            connection.close()
        tasks.stopping.wait(SWEEP_SECONDS)


def report_devices(found: dict[str, str]) -> None:
    """Apart from the heartbeat, since a trial takes seconds."""
    while not tasks.stopping.is_set():
        tried = device_report.can_try()
        found["devices"] = device_report.describe_devices(tried)
        if tried:
            return
        tasks.stopping.wait(SWEEP_SECONDS)
