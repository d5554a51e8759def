"""The real services, as processes on loopback, and a client for them."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from benchmarks.tools import NIGHTGLOW

MAKE_TOKEN = "print(Token(user=User.objects.get()).issue())"


@dataclass
class Site:
    port: int
    password: str
    token: str
    process: subprocess.Popen[bytes]

    def ask(self, method: str, path: str, body: bytes | None = None, signed_in: bool = True) -> Any:
        """Send a request to the site. Raise OSError unless it succeeds."""
        headers = {"Authorization": f"Bearer {self.token}"} if signed_in else {}
        line = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            line.request(method, path, body, headers | {"Content-Type": "application/json"})
            response = line.getresponse()
            data = response.read()
        finally:
            line.close()
        if response.status >= 300:
            raise OSError(f"{method} {path}: {response.status}")
        return json.loads(data) if data and "json" in response.headers["Content-Type"] else data

    def send(self, files: Iterator[tuple[str, bytes]]) -> int:
        upload: int = self.ask("POST", "/api/uploads")["id"]
        for name, data in files:
            self.ask("PUT", f"/api/uploads/{upload}/file?name={name}", data)
        return upload

    def process_upload(self, upload: int, pause_s: float = 0.2) -> list[int]:
        """Submit an upload, wait until it is processed, and return the ids of its nights."""
        state = self.ask("POST", f"/api/uploads/{upload}/submit")
        while state["busy"]:
            time.sleep(pause_s)
            state = self.ask("GET", f"/api/uploads/{upload}")
        if state["failures"]:
            raise OSError(state["failures"])
        return list(state["nights"])

    def peak_worker_mb(self) -> float:
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text()
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in children.split())
        return max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1024


@contextmanager
def running(home: Path, workers: int) -> Iterator[Site]:
    """Run the site's services, giving each worker one core."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables = {**os.environ, "NIGHTGLOW_HOME": str(home), "OMP_NUM_THREADS": "1"}
    password = subprocess.check_output([NIGHTGLOW, "setup"], env=variables, text=True).split()[-1]
    shell = [NIGHTGLOW, "django", "shell", "--verbosity=0", "--command", MAKE_TOKEN]
    token = subprocess.check_output(shell, env=variables, text=True).strip()
    command = [NIGHTGLOW, "up", f"--port={port}", f"--workers={workers}"]
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, env=variables, stdout=log, stderr=log) as process,
    ):
        site = Site(port, password, token, process)
        try:
            while process.poll() is None:
                time.sleep(0.2)
                with suppress(OSError):
                    site.ask("GET", "/healthz")
                    break
            yield site
        finally:
            process.terminate()
