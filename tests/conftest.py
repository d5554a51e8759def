import gc
import os
from pathlib import Path

import pytest
from django.test import Client

from classifier.models.allocator import reuse_freed_memory
from classifier.simulation.labelled_nights import write_labelled_nights

# Test files start in this order. The fault tests take longest and mostly wait, so they run beside
# the site's tests. The science's many short files come last, so that both cores finish together.
FILE_ORDER = ("tests/worker/test_faults.py", "tests/webapp/", "tests/browser/", "tests/worker/")
SHORT_FILES = "tests/classifier/"


def pytest_configure():
    """Set this process up as the `nightglow` command sets up its own, for the same speed."""
    gc.set_threshold(50_000)
    reuse_freed_memory()


def pytest_itemcollected(item):
    if "reference" in getattr(item, "fixturenames", ()):
        item.add_marker("real_frames")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def place(item):
        starts_with = item.nodeid.startswith
        return starts_with(SHORT_FILES), [not starts_with(prefix) for prefix in FILE_ORDER]

    items.sort(key=place)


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
