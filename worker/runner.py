"""Running one job, under a lease."""

import logging
import pkgutil
import time
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.db import connection

from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.maintenance import rebuilding
from webapp.storage import blobs
from webapp.storage.database import keep_renewing
from webapp.storage.outages import is_outage
from worker.steps import HopelessError, NoLongerWantedError, Save

log = logging.getLogger(__name__)


def step_for(job: Job) -> Callable[[Job], Save]:
    """Import the job's step by name, so that a worker loads only the libraries that it needs."""
    step: Callable[[Job], Save] = pkgutil.resolve_name(f"worker.steps.{job.kind}:run")
    return step


def run_job(job_id: int) -> Exception | None:
    """Claim a job, run its step and record the outcome.

    Return the error if an outage, such as a full disk, made the job wait. Otherwise return None.
    """
    job = ledger.claim(job_id)
    if job is None:
        return None
    started_s, name = time.monotonic(), f"{job} of {job.night}" if job.night else str(job)
    renew = partial(ledger.renew, job)
    try:
        with (
            keep_renewing(renew, settings.JOB_LEASE_S, job),
            blobs.recording_stored_files() as stored,
        ):
            save = step_for(job)(job)
        outcome = "done" if ledger.complete(job, save, stored) else "dropped: no longer its own"
    except NoLongerWantedError:
        outcome = "stopped: no longer its own"
    except HopelessError as error:
        outcome = f"refused: {error}"
        ledger.fail(job, str(error))
    except Exception as error:
        if is_outage(error):
            log.warning("%s must wait: %s", name, error)
            _reconnect()
            ledger.postpone(job, str(error))
            return error
        # A broken file's message is complete, so it needs no traceback.
        trace = not isinstance(error, blobs.BrokenFileError)
        log.error("%s failed on attempt %d: %s", name, job.attempts, error, exc_info=trace)
        ledger.give_up(job, f"{type(error).__name__}: {error}")
        if isinstance(error, blobs.BrokenFileError):
            rebuilding.rebuild(error.sha256)
        return None
    log.info("%s after %.1f s: %s", name, time.monotonic() - started_s, outcome)
    return None


def _reconnect() -> None:
    if not connection.in_atomic_block:
        connection.close()
