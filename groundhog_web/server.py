"""The web server, with a worker beside it where the queue is embedded."""

import secrets
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from filelock import FileLock, Timeout
from waitress.server import BaseWSGIServer

from evaluation.export import figure_process
from groundhog_common import limits
from groundhog_common.errors import InputError
from groundhog_common.lifeline import start_child
from groundhog_common.web.addresses import remember_address
from groundhog_web import lanes, upkeep
from modelzoo.jobs import queue
from modelzoo.jobs.placement import check_workers_device

RESTART_SECONDS = 2
STOP_SECONDS = 15


def serve(host: str, port: int, on_ready: Callable[[], None], *, with_worker: bool) -> None:
    """Runs until Ctrl-C or SIGTERM. `on_ready` is called once the port is open."""
    watched: dict[int, Any] = {}
    try:
        server = waitress.create_server(
            get_wsgi_application(),
            map=watched,
            host=host,
            port=port,
            threads=0,  # the lanes have them
            connection_limit=1000,
            asyncore_use_poll=True,
            # The public address says whether TLS ends in front of us, so no forwarded header needs trust.
            url_scheme="https" if settings.HTTPS else "http",
            url_prefix=settings.PATH_PREFIX,
            max_request_body_size=limits.FILE_BYTES + 1,  # the first size that is refused
            outbuf_high_watermark=limits.MB,
            ident="",
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another port with --port.") from error
    pools: Any = lanes.Lanes()
    server.task_dispatcher = pools
    for listener in watched.values():  # a host name may have several addresses
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class, listener.task_dispatcher = lanes.Channel, pools
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
    remember_address(f"http://{shown}:{getattr(server, 'effective_port', port)}")
    figure_process.drawer.apart = True
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with marked_as_running(), upkeep.running(), worker_kept_running() if with_worker else nullcontext():
        on_ready()
        server.run()
        server.close()  # frees the port at once; the worker may take seconds to stop


def marked_as_running() -> FileLock:
    """The system frees the lock when the process ends, however it ends."""
    return FileLock(settings.HOME / "running" / f"{secrets.token_hex(8)}.lock")


def server_is_running() -> bool:
    for file in (settings.HOME / "running").glob("*.lock"):
        try:
            with FileLock(file, blocking=False):
                file.unlink()
        except Timeout:
            return True
    return False


@contextmanager
def worker_kept_running() -> Iterator[None]:
    check_workers_device()  # or the worker would fail, and be started again, without end
    if settings.EMBEDDED_QUEUE and not queue.live_workers().exists():
        # The queue only holds ids, which the worker's sweep sends again, so a damaged or grown file can go.
        for file in settings.HOME.glob(f"{settings.QUEUE_FILE.name}*"):
            file.unlink()
    stopping = threading.Event()

    def keep() -> None:
        while not stopping.is_set():
            with start_child("groundhog_web", "worker", "--child") as worker:
                while worker.poll() is None and not stopping.wait(0.2):
                    pass
                worker.terminate()
                try:
                    worker.wait(STOP_SECONDS)
                except subprocess.TimeoutExpired:
                    worker.kill()
            stopping.wait(RESTART_SECONDS)

    keeper = threading.Thread(target=keep)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
