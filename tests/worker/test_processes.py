"""Real servers and workers, started and killed."""

import os
import signal
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.files import embrace_night, write_folder
from tests.support.processes import Nightglow, fetch, wait_until

SHORT_LEASE = {"NIGHTGLOW_LEASE_S": "3"}


def children_of(process):
    listing = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True)
    return [int(pid) for pid in listing.stdout.split()]


def running(pids):
    command = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    states = subprocess.run(command, capture_output=True, text=True).stdout.split()
    return [state for state in states if not state.startswith("Z")]


def is_classifying(nightglow):
    path = nightglow.folder / "home/nightglow.sqlite3"
    try:
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
            query = "SELECT 1 FROM jobs_job WHERE kind = 'classify' AND state = 'running'"
            return database.execute(query).fetchone()
    except sqlite3.OperationalError:  # not set up yet
        return False


def wait_for_demo(site):
    wait_until(lambda: fetch(site.url).count(b">Simulated<") == 2, 240)


def check_demo(nightglow):
    nights = nightglow.table("export", "nights", "--simulated")
    assert [(n["task"], n["frames"], n["simulated"]) for n in nights] == [
        ("aurora", "120", "true"),
        ("bubbles", "120", "true"),
    ]
    assert all(0.2 < float(night["occurrence"]) < 0.95 for night in nights)


def test_the_demo_survives_killed_workers_and_ctrl_c_stops_everything(tmp_path):
    nightglow = Nightglow(tmp_path, SHORT_LEASE)
    with nightglow.up("--demo") as site:
        assert site.password
        assert fetch(f"{site.url}/healthz") == b"ok\n"
        wait_until(lambda: is_classifying(nightglow))
        subprocess.run(
            ["pkill", "-KILL", "-P", str(site.process.pid), "-f", "cli worker"], check=True
        )
        wait_for_demo(site)
        children = children_of(site.process)
    assert "lost its worker" in site.log.read_text()
    assert site.process.returncode == 0
    assert len(children) >= 3
    assert not running(children)
    check_demo(nightglow)
    assert nightglow.table("export", "nights") == []

    with nightglow.up("--demo", "--workers", "1") as site:
        assert site.password is None
        assert "Simulating" not in site.log.read_text()
        children = children_of(site.process)
        os.kill(site.process.pid, signal.SIGKILL)
        wait_until(lambda: not running(children), 30)


def test_a_taken_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = Nightglow(tmp_path).run("up", "--port", taken.getsockname()[1], status=1)
    assert "Choose another with --port" in result.stderr


def test_repeating_a_killed_import_finishes_it(tmp_path):
    nightglow = Nightglow(tmp_path, SHORT_LEASE)
    write_folder(tmp_path / "night", embrace_night(["event"] * 5 + ["empty"] * 5))
    with nightglow.start("import", "night", stderr=subprocess.DEVNULL) as first:
        wait_until(lambda: is_classifying(nightglow))
        first.kill()
    nightglow.run("import", "night")
    [night] = nightglow.table("export", "nights")
    assert (night["frames"], float(night["occurrence"])) == ("10", pytest.approx(0.5))


def test_the_same_code_on_postgresql_and_redis(tmp_path, postgres_url, redis_url):
    nightglow = Nightglow(tmp_path, {"DATABASE_URL": postgres_url, "REDIS_URL": redis_url})
    write_folder(tmp_path / "night", embrace_night(["event"] * 5 + ["empty"] * 5))
    with nightglow.up("--demo") as site:
        wait_for_demo(site)
        nightglow.run("import", "night")
    check_demo(nightglow)
    assert [night["occurrence"] for night in nightglow.table("export", "nights")] == ["0.5"]
    assert "Traceback" not in site.log.read_text()
    assert not {"nightglow.sqlite3", "queue"} & {
        path.name for path in (tmp_path / "home").iterdir()
    }
