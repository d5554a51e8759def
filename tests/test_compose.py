"""No engine is needed: Compose checks its file, and our parser the commands in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from worker.cli.arguments import build_parser

CHECKOUT = Path(__file__).parent.parent


def config(**variables):
    if not (program := shutil.which("docker-compose")):
        pytest.skip("needs docker-compose on the PATH")
    command = [program, "--env-file", os.devnull, "--profile", "gpu", "config", "--format", "json"]
    return subprocess.run(command, cwd=CHECKOUT, env=variables, capture_output=True, text=True)


def test_there_is_no_default_password():
    assert "choose a database password" in config().stderr


def test_services():
    services = json.loads(config(POSTGRES_PASSWORD="chosen").stdout)["services"]
    ours = {name: service for name, service in services.items() if "build" in service}
    assert set(ours) == {"setup", "web", "sweeper", "worker", "trainer", "gpu-worker"}
    assert set(services) - set(ours) == {"postgres", "redis"}
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"setup"}
    assert [port["host_ip"] for s in services.values() for port in s.get("ports", [])] == [
        "127.0.0.1"
    ]
    assert ours["gpu-worker"]["profiles"] == ["gpu"]
    for service in ours.values():
        build_parser().parse_args(service["command"])
    assert "\nUSER nightglow\n" in (CHECKOUT / "Dockerfile").read_text()
