"""Telling workers that a job is waiting."""

from functools import cache

from celery import Celery
from django.conf import settings

RUN_JOB = "nightglow.run_job"


@cache
def celery_app() -> Celery:
    app = Celery("nightglow", fixups=[])
    if settings.REDIS_URL:
        app.conf.broker_url = settings.REDIS_URL
    else:
        app.conf.broker_url = "folder://localhost"
        app.conf.broker_transport = "webapp.jobs.transport:Transport"
        app.conf.broker_transport_options = {"folder": str(settings.HOME / "queue")}
    # Messages are acknowledged early and results are not kept, because the database tracks both.
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app


def send(job_id: int, queue: str) -> None:
    celery_app().send_task(RUN_JOB, args=[job_id], queue=queue)
