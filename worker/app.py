"""The Celery app. Django must be set up before this is imported."""

from django.db import close_old_connections

from webapp.jobs.broker import RUN_JOB, celery_app
from worker.runner import run_job


def _run_job(job_id: int) -> None:
    close_old_connections()  # the database may have restarted since the last job
    run_job(job_id)


app = celery_app()
app.task(name=RUN_JOB)(_run_job)
