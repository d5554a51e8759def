"""The long-running processes, one command each."""

from argparse import Namespace

import waitress
from django.core.management import execute_from_command_line

from webapp.uploads.receiving import MAX_FILE_BYTES
from worker.supervisor import exit_with_supervisor
from worker.sweeper import sweep_forever


def web(options: Namespace) -> None:
    from webapp.wsgi import application

    exit_with_supervisor()
    waitress.serve(
        application,
        host=options.host,
        port=options.port,
        threads=8,
        max_request_body_size=MAX_FILE_BYTES + 1,
    )


def worker(options: Namespace) -> None:
    from worker.app import app

    exit_with_supervisor()
    # Solo: CUDA does not survive a fork, and the model stays loaded between jobs.
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.start(
        [
            "--quiet",
            "worker",
            "--pool=solo",
            "--concurrency=1",
            f"--queues={options.queues}",
            *quiet,
        ]
    )


def sweeper(options: Namespace) -> None:
    exit_with_supervisor()
    sweep_forever()


def django(options: Namespace) -> None:
    execute_from_command_line(["nightglow django", *options.arguments])
