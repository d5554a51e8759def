"""Files that the database does not know, on whichever database and storage the tests run."""

from argparse import Namespace
from contextlib import contextmanager

import pytest
from django.db import transaction

from tests.support.archive import ingest, work
from tests.support.files import embrace_night, zipped
from tests.support.storage import collect, in_use
from webapp.archive.models import Frame, Night
from webapp.maintenance import doctor
from webapp.storage import blobs, retention, strays
from webapp.uploads import deletion
from worker.cli import maintenance

NIGHT = embrace_night(["event"] * 3 + ["empty"])


@pytest.fixture(autouse=True)
def own_storage(archive):
    """Other tests share the storage, and their rows are gone."""
    starters = in_use()

    def empty():
        for sha256 in {*blobs.stored_hashes(), *blobs.pending_hashes()} - starters:
            blobs.delete(sha256)

    empty()
    yield
    empty()


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def forgotten(committed):
    """What is done inside stays in the storage, while the database goes back to an older state."""

    @contextmanager
    def forgetting():
        with transaction.atomic():
            with committed():
                yield
            transaction.set_rollback(True)

    return forgetting


def tidy():
    status = maintenance.check(Namespace(quick=False, tidy=True))
    collect()
    return status


def test_an_older_database_is_an_alarm_and_nothing_is_tidied(alice, forgotten, capsys):
    with forgotten():
        ingest(alice, NIGHT)
    lost = set(blobs.stored_hashes()) - in_use()
    leftover = blobs.store_bytes(b"stored just before a crash")
    assert (tidy(), len(lost) > len(NIGHT)) == (1, True)
    assert set(strays.find()) == lost
    assert all(map(blobs.exists, {*lost, leftover}))
    out, errors = capsys.readouterr()
    assert all(sha256 in out for sha256 in lost)
    assert "may have been lost" in errors


@pytest.mark.parametrize("again", [NIGHT, {"night.zip": zipped(NIGHT)}], ids=["loose", "zipped"])
def test_sending_strays_again_and_deleting_them_removes_none(alice, forgotten, committed, again):
    with forgotten():
        ingest(alice, NIGHT)
    before = set(blobs.stored_hashes())
    with committed():
        ingest(alice, again | embrace_night(["cloudy"], prefix="O6_CP"))
    for night in Night.objects.all():
        deletion.delete_night(night)
    tidy()
    assert set(blobs.stored_hashes()) == before


def test_a_job_cannot_give_up_a_stray_that_it_stored_again(forgotten, alice):
    with forgotten():
        ingest(alice, NIGHT)
    with blobs.recording_stored_files():
        retention.release([sha256 := blobs.store_bytes(next(iter(NIGHT.values())))])
    collect()
    assert blobs.exists(sha256)


def test_a_crashs_leftover_is_no_alarm_and_is_tidied(alice, committed):
    with committed():
        ingest(alice, NIGHT)
    leftover = blobs.store_bytes(b"stored just before a crash")
    assert doctor.unused_files() == {leftover}
    assert tidy() == 0
    assert (set(blobs.stored_hashes()), blobs.pending_hashes()) == (in_use(), set())


def test_ordinary_work_leaves_no_strays(alice, as_alice, committed):
    with committed():
        ingest(alice, NIGHT)
        pinned = Frame.objects.order_by("time").last()
        as_alice.post(f"/frames/{pinned.pk}/pin", {"pinned": "yes"})
        as_alice.post(f"/nights/{pinned.night_id}/movie/")
        work()
    with committed():
        pinned.delete()  # as when a better copy replaces it
        Night.objects.mark_changed()
        work()
    assert tidy() == 0
    assert set(blobs.stored_hashes()) == in_use()


def test_the_operations_page_shows_the_last_finding(alice, admin_client, forgotten):
    def page():
        return admin_client.get("/operations/").text

    with forgotten():
        ingest(alice, NIGHT)
    assert "were found on" not in page()  # The page itself never lists the storage.
    tidy()
    assert "were found on" in page()
    for sha256 in list(strays.find()):
        blobs.delete(sha256)
    assert "were found on" in page()
    assert not strays.check()
    assert "the database knew every stored file" in page()
