"""PostgreSQL, Redis and S3, on loopback."""

import logging
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import boto3
import pytest
import redis
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

from tests.support.processes import free_port, wait_until

BUCKET = "nightglow"
DEBIANS = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
INITDB = DEBIANS or shutil.which("initdb")
POSTGRES_USER = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root


class Servers:
    def __init__(self, stack):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self.bucket_is_full = False
        self.variables = {
            "DATABASE_URL": self._start_postgres(stack),
            "REDIS_URL": self._start_redis(stack),
            "AWS_ENDPOINT_URL": self._start_s3(stack),
            "NIGHTGLOW_S3_BUCKET": BUCKET,
            "NIGHTGLOW_SECRET_KEY": "for tests only",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }
        self.s3 = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            aws_access_key_id="test",
            aws_secret_access_key="test",
        )
        self.s3.create_bucket(Bucket=BUCKET)
        stack.callback(self._empty_bucket)

    def crash_database(self):
        self._postgres("pg_ctl", "restart", "-m", "immediate", "-l", "log")

    def wipe_redis(self):
        with redis.from_url(self.variables["REDIS_URL"]) as client:
            client.flushall()

    def _postgres(self, program, *arguments):
        command = [Path(INITDB).with_name(program), "-D", self.folder / "data", *arguments]
        options = {"user": POSTGRES_USER, "cwd": self.folder, "stdout": subprocess.DEVNULL}
        subprocess.run(command, check=True, **options)

    def _start_postgres(self, stack):
        port = free_port()
        if POSTGRES_USER:
            shutil.chown(self.folder, POSTGRES_USER)
        self._postgres("initdb", "--auth=trust", "-U", "nightglow", "--encoding=UTF8", "--no-sync")
        self._postgres("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -k '' -h 127.0.0.1")
        stack.callback(self._postgres, "pg_ctl", "stop", "-m", "immediate")
        return f"postgres://nightglow@127.0.0.1:{port}/postgres"

    def _start_redis(self, stack):
        port, log = str(free_port()), self.folder / "redis.log"
        command = [
            "redis-server",
            "--bind",
            "127.0.0.1",
            "--port",
            port,
            "--save",
            "",
            "--logfile",
            log,
        ]
        stack.callback(stack.enter_context(subprocess.Popen(command, cwd=self.folder)).terminate)
        wait_until(lambda: log.exists() and "Ready to accept" in log.read_text())
        return f"redis://127.0.0.1:{port}/0"

    def _start_s3(self, stack):
        s3 = create_backend_app("s3")

        def with_a_disk(environ, respond):
            if self.bucket_is_full and environ["REQUEST_METHOD"] in ("PUT", "POST"):
                respond("507 Insufficient Storage", [("Content-Length", "0")])
                return []
            return s3(environ, respond)

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = make_server("127.0.0.1", 0, with_a_disk, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.server_close)
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.port}"

    def _empty_bucket(self):
        """moto keeps one store for the whole process."""
        for page in self.s3.get_paginator("list_objects_v2").paginate(Bucket=BUCKET):
            for stored in page.get("Contents", []):
                self.s3.delete_object(Bucket=BUCKET, Key=stored["Key"])


@contextmanager
def scaled_out():
    if not (INITDB and shutil.which("redis-server")):
        pytest.skip("needs PostgreSQL's server programs and redis-server")
    with ExitStack() as stack:
        yield Servers(stack)
