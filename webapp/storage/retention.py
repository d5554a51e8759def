"""Deciding when a stored file may be removed.

Code that stores a file confirms it in the transaction that saves its row. Code that deletes a row
releases its files. The sweeper then removes each released file that nothing else uses.
"""

from collections.abc import Iterable
from datetime import timedelta
from itertools import islice

from django.db import connection, transaction
from django.db.models import Model
from django.db.models.functions import Now

from webapp.storage import blobs, references, strays
from webapp.storage.models import Hold, Pause, Release

# Removal waits this long, so that a page that has just read a hash still gets the picture.
GRACE = timedelta(seconds=3)
# This is longer than any job runs between storing a file and confirming it.
REMEMBERED = timedelta(days=7)
BATCH = 100
COLLECTION_LOCK = 0x4E47  # This number names PostgreSQL's advisory lock.


def release(hashes: Iterable[str]) -> None:
    """Record that these files are no longer needed, so that the sweeper may remove them."""
    released = set(filter(None, hashes))
    # A file that this job has just stored may have been there before, as a stray to be kept.
    strays.protect(released & blobs.stored_by_this_job())
    Release.objects.bulk_create(Release(sha256=sha256) for sha256 in released)


def release_deleted(sender: type[Model], instance: Model, **kwargs: object) -> None:
    """Release the files of a row that is deleted with its frame or its night."""
    release(getattr(instance, column) for column in references.file_columns(sender))


def release_holder(holder: str) -> None:
    """Drop all of one holder's holds, and release their files."""
    holds = Hold.objects.filter(holder=holder)
    release(references.hashes_in(holds))
    holds.delete()


def collect() -> bool:
    """Remove a batch of released files. Return False if there was nothing to do."""
    due = Release.objects.filter(seen_to=False, at__lt=Now() - GRACE).order_by("at")
    if not due.exists():
        return False
    with transaction.atomic():
        lock_collection(shared=False)
        if Pause.objects.filter(until__gt=Now()).exists():
            return False
        batch = dict(due.values_list("pk", "sha256")[:BATCH])
        hashes = set(batch.values())
        for sha256 in hashes - references.in_use(hashes):
            blobs.delete(sha256)
        Release.objects.filter(pk__in=batch).update(seen_to=True, at=Now())
        Release.objects.filter(seen_to=True, at__lt=Now() - REMEMBERED).delete()
    return True


def confirm(hashes: Iterable[str]) -> None:
    """Check that these newly stored files are still there, and keep them from being removed.

    Call this in the transaction that first names them. The same bytes may have been stored before,
    and been due for removal.
    """
    lock_collection(shared=True)
    waiting = iter(hashes)
    while batch := list(islice(waiting, 1000)):
        for sha256 in set(
            Release.objects.filter(sha256__in=batch).values_list("sha256", flat=True)
        ):
            if not blobs.exists(sha256):
                raise FileNotFoundError(f"{sha256} was removed as it was being stored; try again")
        strays.confirm_new_files(batch)


def lock_collection(shared: bool) -> None:
    """Take the lock on removing files until the transaction ends.

    The sweeper takes it exclusively, and code that names files shares it. SQLite needs no such
    lock, because its transactions take turns.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
            cursor.execute(f"SELECT {function}(%s)", [COLLECTION_LOCK])
