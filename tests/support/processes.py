"""The real `nightglow` command, in processes of its own."""

import csv
import io
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("nightglow")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as line:
        return line.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=120, pause_s=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {condition}"
        time.sleep(pause_s)
    return result


def fetch(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=30) as response:
        return response.read()


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@dataclass
class Site:
    url: str
    password: str | None
    process: subprocess.Popen
    log: Path


@dataclass
class Nightglow:
    """The command, with a home and a working folder under `folder`."""

    folder: Path
    variables: dict = field(default_factory=dict)
    program: Path = PROGRAM

    def start(self, *arguments, **options):
        environment = {**os.environ, "NIGHTGLOW_HOME": str(self.folder / "home"), **self.variables}
        command = [self.program, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **options)

    def run(self, *arguments, status=0, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.start(*arguments, **pipes, **options) as process:
            try:
                out, errors = process.communicate(timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, errors
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(arguments, status, out, errors)

    def token_for(self, username):
        script = (
            "from webapp.accounts.models import *;"
            f"print(Token(user=User.objects.get_or_create(username='{username}')[0]).issue())"
        )
        return self.run("django", "shell", "--verbosity=0", "--command", script).stdout.strip()

    def table(self, *arguments):
        return rows(self.run(*arguments).stdout)

    @contextmanager
    def web(self):
        """The site alone, without workers."""
        port, log = free_port(), self.folder / "web.log"
        with log.open("w") as output:
            process = self.start("web", "--port", port, stdout=output, stderr=output)
        try:
            wait_until(lambda: is_listening(port) or process.poll() is not None)
            yield Site(f"http://127.0.0.1:{port}", None, process, log)
        finally:
            process.kill()
            process.wait()

    @contextmanager
    def up(self, *arguments):
        port = free_port()
        log = self.folder / f"up-{port}.log"
        with log.open("w") as output:
            process = self.start("up", "--port", port, *arguments, stdout=output, stderr=output)
        try:
            url = f"http://127.0.0.1:{port}"
            wait_until(lambda: url in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            password = re.search(r"password: (\S+)", log.read_text())
            yield Site(url, password and password[1], process, log)
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)
