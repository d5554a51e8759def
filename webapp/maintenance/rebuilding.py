"""Making a missing or damaged file again, from the originals or from the installed starters."""

from django.db import transaction
from django.db.models import Q

from webapp.archive import movies
from webapp.archive.models import Highlight, Movie, Night, NightSummary, Reel
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.storage import blobs, references
from webapp.training import registry
from webapp.training.models import ModelVersion


def rebuild(sha256: str) -> bool:
    """Have a broken file made again. Return False if it is not of a kind that can be."""
    if ModelVersion.objects.filter(sha256=sha256, starter=True).exists():
        return _restore_starter(sha256)
    night_ids = _nights_deriving(sha256)
    for night in Night.objects.filter(pk__in=night_ids):
        _rebuild_night(night, sha256)
    return bool(night_ids)


def is_derived(sha256: str) -> bool:
    return bool(_nights_deriving(sha256))


def _nights_deriving(sha256: str) -> set[int]:
    night_ids: set[int] = set()
    for model in (Reel, NightSummary, Highlight, Movie):
        naming = Q(
            *((column, sha256) for column in references.file_columns(model)), _connector=Q.OR
        )
        night_ids.update(model.objects.filter(naming).values_list("night", flat=True))
    return night_ids


def _restore_starter(sha256: str) -> bool:
    registry.register_starters()
    # This starter came with another release, so it is not installed here.
    if blobs.fault_of(sha256):
        return False
    ledger.retry(Job.objects.filter(model__sha256=sha256))
    return True


def _rebuild_night(night: Night, sha256: str) -> None:
    # All reels are checked now. Damage often affects several, and a job has too few attempts to
    # find them one at a time.
    broken_reel_ids = [
        reel.pk
        for reel in night.reels.all()
        if blobs.fault_of(reel.cuts) or blobs.fault_of(reel.previews)
    ]
    with transaction.atomic():
        same_night = Night.objects.filter(pk=night.pk)
        locked = same_night.select_for_update(no_key=True).first()
        if locked is None:
            return
        if movie := Movie.objects.filter(night=night, sha256=sha256).first():
            movie.delete()
            if movie.revision == locked.summarized_revision:
                movies.request(locked, signed_in=True)
        if Reel.objects.filter(pk__in=broken_reel_ids).delete()[0]:
            same_night.mark_changed()  # The survey will find the frames that have no reel.
            ledger.retry(locked.jobs.all())
        elif locked.settled and not movie and blobs.fault_of(sha256):
            same_night.mark_changed()  # Every summary draws all the pictures again.
