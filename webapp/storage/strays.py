"""Stray files: those that are stored, but that this database has never heard of.

That no row names a file proves nothing, since the database may be a new one or an old copy. A
file may go only if this database has released it, or if it is still marked as pending.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from django.db import transaction
from django.utils import timezone

from webapp.storage import blobs, references
from webapp.storage.models import Release, StrayCheck

HOLDER = "found in the storage"
BATCH = 1000
ALARM = (
    "The storage holds files that the database does not know, so the database may have been lost "
    "or replaced by an older one. Nothing will remove those files; `nightglow doctor` lists them. "
    "Check DATABASE_URL and NIGHTGLOW_HOME, put the right database back, or restore a backup."
)


def find(among: Iterable[str] | None = None) -> Iterator[str]:
    """Yield the strays among these hashes, or among all stored files."""
    for batch in _batches(blobs.stored_hashes() if among is None else among):
        unknown = _unknown(batch)
        due = Release.objects.filter(sha256__in=unknown, seen_to=False)
        # Its presence is checked last, because the sweeper may just have removed it.
        yield from filter(blobs.exists, sorted(unknown - set(due.values_list("sha256", flat=True))))


def check() -> bool:
    """Return whether the storage holds any stray, and record the answer."""
    found = any(find())
    record_check(found=found)
    return found


def record_check(*, found: bool) -> None:
    """Save the outcome of a search of the whole storage, for the operations page."""
    StrayCheck.objects.update_or_create({"found": found, "at": timezone.now()}, pk=1)


def protect(hashes: Collection[str]) -> None:
    """Keep for good any of these newly stored files that were already there as strays.

    Otherwise, uploading a stray's bytes again and then deleting their night would remove it.
    """
    for batch in _batches(hashes):
        unknown = _unknown(batch)
        released = Release.objects.filter(sha256__in=unknown).values_list("sha256", flat=True)
        references.hold(HOLDER, unknown - set(released))


def confirm_new_files(hashes: Collection[str]) -> None:
    """Protect any strays among these files, and clear their pending marks after the commit.

    Call this in the transaction that first names the files.
    """
    protect(hashes)
    transaction.on_commit(lambda: clear_pending_in_use(hashes), robust=True)


def clear_pending_in_use(hashes: Collection[str]) -> set[str]:
    """Clear the pending mark of each file that a row names, and return the other files."""
    used = {sha256 for batch in _batches(hashes) for sha256 in references.in_use(batch)}
    for sha256 in used:
        blobs.clear_pending(sha256)
    return set(hashes) - used


def _unknown(hashes: set[str]) -> set[str]:
    unnamed = hashes - references.in_use(hashes)
    unmarked = {sha256 for sha256 in unnamed if not blobs.is_pending(sha256)}
    # Ask again, since a row may have been saved and its mark cleared between the two checks.
    return unmarked - references.in_use(unmarked)


def _batches(hashes: Iterable[str]) -> Iterator[set[str]]:
    waiting = iter(hashes)
    while batch := set(islice(waiting, BATCH)):
        yield batch
