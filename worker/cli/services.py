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
from worker.sweeper import PULSE, sweep_forever


def web(options: Namespace) -> None:
    from worker.serving import serve

    exit_with_supervisor()
    _refuse_unfinished_restore()
    serve(options.host, options.port)


def health(options: Namespace) -> str | None:
    """For a container's health check."""
    if options.service == "worker":
        well = workers.alive().filter(name__startswith=f"{socket.gethostname()} ").exists()
    else:
        well = PULSE.exists() and time.time() - PULSE.stat().st_mtime < settings.JOB_LEASE_S
    return None if well else f"No {options.service} on this machine has been heard from lately."


def worker(options: Namespace) -> None:
    from worker.app import app, start_heartbeat

    exit_with_supervisor()
    _refuse_unfinished_restore()
    queues, device = options.queues, ""
    if queues != "train":  # that one is mostly idle, and loads torch when it has work
        from classifier.models import compute

        device = compute.describe()
        queues = queues or ("gpu,cpu" if compute.device().type == "cuda" else "cpu")
    start_heartbeat(queues, device)
    # Solo: CUDA does not survive a fork, and the model stays loaded between jobs.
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
    with suppress(OperationalError):  # a service waits for a database that is away
        if restoring.is_unfinished():
            raise OSError(restoring.UNFINISHED)
    connection.close()
