import threading

from modelzoo.jobs.celery import app
from modelzoo.jobs.queue import TASK
from modelzoo.jobs.supervisor import supervise

stopping = threading.Event()
slot = threading.Lock()


@app.task(name=TASK)
def run_job(pk: int) -> None:
    with slot:
        if not stopping.is_set():
            supervise(pk, stopping)
