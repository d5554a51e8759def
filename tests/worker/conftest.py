import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.processes import free_port, wait_until


@pytest.fixture
def postgres_url():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which(
        "initdb"
    )
    if not programs:
        pytest.skip("needs PostgreSQL's server programs")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(programs).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=nightglow", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -k {folder} -h 127.0.0.1")
        yield f"postgres://nightglow@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    port, log = free_port(), tmp_path / "redis.log"
    command = [
        "redis-server",
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
        "--logfile",
        log,
    ]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        wait_until(lambda: log.exists() and "Ready to accept" in log.read_text())
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()
