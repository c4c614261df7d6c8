from celery import Celery
from django.conf import settings

app = Celery("groundhog", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    # A message only carries a job's id, and the sweep sends lost ones again. With late acknowledgement, or on the
    # solo pool, Redis delivers a long task twice; prefork breaks CUDA.
    task_acks_late=False,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="threads",
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
    worker_disable_prefetch=settings.BROKER_URL.startswith("redis"),
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
