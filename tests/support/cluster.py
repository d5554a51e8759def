"""Nightglow's services as separate processes, to be killed, frozen and starved."""

import json
import signal
import sqlite3
import urllib.error
import urllib.request
from contextlib import closing
from http.client import HTTPException
from pathlib import Path

import psycopg

from tests.support.processes import Nightglow, free_port, rows, wait_until
from tests.support.servers import BUCKET

LEASE_S = 4
WORKERS = ("worker-1", "worker-2")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Cluster:
    """With `servers`, each process has a home of its own, so they share no folder."""

    def __init__(self, folder, servers=None):
        self.folder, self.servers, self.processes = folder, servers, {}
        self.port = free_port()
        self.commands = {
            "web": ["web", "--port", self.port],
            "sweeper": ["sweeper"],
            **{name: ["worker"] for name in WORKERS},
            "trainer": ["worker", "--queues", "train"],
        }
        self.shell = self.machine("shell")

    def __enter__(self):
        self.shell.run("setup")
        self.tokens = {"admin": self.shell.token_for("admin")}
        self.start_all()
        return self

    def __exit__(self, *_):
        self.kill(*self.processes)

    def machine(self, name):
        variables = {"NIGHTGLOW_LEASE_S": str(LEASE_S), "OMP_NUM_THREADS": "1"}
        if name in self.commands:  # so that a test can outlast a service's wait for SQLite's lock
            variables["NIGHTGLOW_SQLITE_TIMEOUT_S"] = str(LEASE_S)
        if self.servers:
            variables |= self.servers.variables | {"NIGHTGLOW_HOME": str(self.folder / name)}
        return Nightglow(self.folder, variables)

    def start_all(self):
        for name, command in self.commands.items():
            if name not in self.processes or self.processes[name].poll() is not None:
                with (self.folder / f"{name}.log").open("a") as log:
                    self.processes[name] = self.machine(name).start(
                        *command, stdout=log, stderr=log
                    )
        wait_until(lambda: self.ask("GET", "/healthz")[0] == 200)

    def kill(self, *names):
        self.signal(signal.SIGKILL, *names)
        for name in names:
            self.processes[name].wait()

    def signal(self, number, *names):
        for name in names:
            self.processes[name].send_signal(number)

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def connect(self):
        if self.servers:
            return psycopg.connect(self.servers.variables["DATABASE_URL"], autocommit=True)
        path = self.folder / "home/nightglow.sqlite3"
        return closing(sqlite3.connect(path, timeout=0.5, isolation_level=None))

    def query(self, statement):
        with self.connect() as database:
            return database.execute(statement).fetchall()

    def jobs(self, kind, state):
        return self.query(f"SELECT id FROM jobs_job WHERE kind = '{kind}' AND state = '{state}'")

    def remove_file(self, sha256):
        name = f"{sha256[:2]}/{sha256[2:4]}/{sha256}"
        if self.servers:
            self.servers.s3.delete_object(Bucket=BUCKET, Key=name)
        else:
            Path(self.folder, "home/files", name).unlink()

    def ask(self, method, path, data=None, user="admin"):
        """The status, which is 0 without an answer, and the body."""
        headers = {"Authorization": f"Bearer {self.tokens[user]}"}
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}", data, headers, method=method
        )
        try:
            with OPENER.open(request, timeout=90) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()
        except (OSError, HTTPException):
            return 0, b""

    def insist(self, method, path, data=None, user="admin"):
        """As a client would: again and again, until it is acknowledged."""

        def answered():
            status, body = self.ask(method, path, data, user)
            assert status in (0, 200, 204, 500, 503), body
            return status in (200, 204) and [body]

        return wait_until(answered)[0]

    def send(self, files, user="admin", upload=None):
        upload = upload or json.loads(self.insist("POST", "/api/uploads", user=user))["id"]
        for name, data in files.items():
            self.insist("PUT", f"/api/uploads/{upload}/file?name={name}", data, user)
        return upload

    def upload(self, files, user="admin", upload=None):
        upload = self.send(files, user, upload)
        self.insist("POST", f"/api/uploads/{upload}/submit", user=user)
        return upload

    def wait_for(self, upload):
        wait_until(
            lambda: not json.loads(self.insist("GET", f"/api/uploads/{upload}"))["busy"], 240
        )

    def table(self, name, night):
        return rows(
            self.insist("GET", f"/api/exports/{name}.csv?since={night}&until={night}").decode()
        )
