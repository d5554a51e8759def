import os
from pathlib import Path

import pytest
from django.test import Client

from classifier.models.allocator import reuse_freed_memory
from classifier.simulation.labelled_nights import write_labelled_nights


def pytest_configure():
    reuse_freed_memory()


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="a skip fails, GPU tests aside")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    forbidden = item.config.getoption("--forbid-skips") and not item.get_closest_marker("gpu")
    if report.skipped and forbidden:
        report.outcome, report.longrepr = "failed", f"Skips are forbidden: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def reference():
    if not os.environ.get("NIGHTGLOW_REFERENCE_DATA"):
        pytest.skip("needs real frames: set NIGHTGLOW_REFERENCE_DATA")
    return Path(os.environ["NIGHTGLOW_REFERENCE_DATA"]).resolve()


@pytest.fixture
def archive(db):
    """An archive as `nightglow setup` leaves it, in this process."""
    from webapp.maintenance.bootstrap import add_known_stations
    from webapp.training.registry import register_starters

    add_known_stations()
    register_starters()


@pytest.fixture
def alice(archive, django_user_model):
    return django_user_model.objects.create_user("alice")


@pytest.fixture
def bob(archive, django_user_model):
    return django_user_model.objects.create_user("bob")


@pytest.fixture
def as_alice(alice):
    """A client of her own, so that `client` stays a visitor."""
    client = Client()
    client.force_login(alice)
    return client


@pytest.fixture(scope="session")
def labelled_nights(tmp_path_factory):
    """A folder of simulated bubble nights, with `labels.csv`."""
    folder = tmp_path_factory.mktemp("labelled")
    write_labelled_nights(folder, nights=25, frames_a_night=3, size_px=96, seed=1)
    return folder
