"""Running one job, under a lease."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from webapp.jobs import ledger
from webapp.jobs.models import Job
from worker.steps import Save, classify, read, summarize, survey

log = logging.getLogger(__name__)

STEPS: dict[str, Callable[[Job], Save]] = {
    Job.Kind.READ: read.run,
    Job.Kind.SURVEY: survey.run,
    Job.Kind.CLASSIFY: classify.run,
    Job.Kind.SUMMARIZE: summarize.run,
}


def run_job(job_id: int) -> None:
    job = ledger.claim(job_id)
    if job is None:
        return
    started_s = time.monotonic()
    try:
        with _renewing_lease(job):
            save = STEPS[job.kind](job)
        kept = ledger.complete(job, save)
    except Exception as error:
        log.exception("%s failed on attempt %d", job, job.attempts)
        ledger.give_up(job, f"{type(error).__name__}: {error}")
    else:
        outcome = "done" if kept else "dropped, as its lease ran out,"
        log.info("%s %s in %.1f s", job, outcome, time.monotonic() - started_s)


@contextmanager
def _renewing_lease(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(settings.JOB_LEASE_S / 4):
            try:
                ledger.renew(job)
            except DatabaseError:
                log.warning("%s could not renew its lease", job)
            finally:
                connection.close()

    thread = threading.Thread(target=keep_renewing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
