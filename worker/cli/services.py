"""The long-running processes, one command each."""

import socket
import time
from argparse import Namespace
from contextlib import suppress

from django.conf import settings
from django.core.management import execute_from_command_line
from django.db import OperationalError, connection

from webapp.jobs import workers
from webapp.maintenance import restoring
from worker.supervisor import exit_with_supervisor
from worker.sweeper import HEARTBEAT_FILE, sweep_forever


def web(options: Namespace) -> None:
    from worker.serving import serve

    exit_with_supervisor()
    _refuse_unfinished_restore()
    serve(options.host, options.port)


def health(options: Namespace) -> str | None:
    """Check a service for a container's health check. Return a message if it is unhealthy."""
    if options.service == "worker":
        well = workers.alive().filter(name__startswith=f"{socket.gethostname()} ").exists()
    else:
        well = (
            HEARTBEAT_FILE.exists()
            and time.time() - HEARTBEAT_FILE.stat().st_mtime < settings.JOB_LEASE_S
        )
    return None if well else f"No {options.service} on this machine has been heard from lately."


def worker(options: Namespace) -> None:
    from worker.app import app, start_heartbeat

    exit_with_supervisor()
    _refuse_unfinished_restore()
    queues, device = options.queues, ""
    # A training worker is mostly idle, so it loads torch only when it has work.
    if queues != "train":
        from classifier.models import compute

        device = compute.describe()
        queues = queues or ("gpu,cpu" if compute.device().type == "cuda" else "cpu")
    start_heartbeat(queues, device)
    # The solo pool does not fork, which CUDA would not survive, and it keeps the model loaded
    # between jobs.
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.start(
        [
            "--quiet",
            "worker",
            "--pool=solo",
            "--concurrency=1",
            f"--queues={queues}",
            *quiet,
        ]
    )


def sweeper(options: Namespace) -> None:
    exit_with_supervisor()
    _refuse_unfinished_restore()
    sweep_forever()


def django(options: Namespace) -> None:
    execute_from_command_line(["nightglow django", *options.arguments])


def _refuse_unfinished_restore() -> None:
    # A service starts anyway if the database is down, and waits for it.
    with suppress(OperationalError):
        if restoring.is_unfinished():
            raise OSError(restoring.UNFINISHED)
    connection.close()
