"""Deleting things. Rows go at once; the sweeper then removes the files that nothing uses."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Model, Q, QuerySet, Sum
from django.db.models.functions import Now

from webapp import blobs
from webapp.archive.models import (
    Camera,
    Highlight,
    Label,
    Movie,
    Night,
    NightSummary,
    ParkedPin,
    Prediction,
    Reel,
    SourceFile,
)
from webapp.keeping import references, strays
from webapp.keeping.models import Hold, Pause, Release
from webapp.uploads.models import Upload, UploadedFile

# A page that has just read a picture's hash still gets the picture.
GRACE = timedelta(seconds=3)
REMEMBERED = timedelta(days=7)  # longer than any job holds on to a file that it has stored
BATCH = 100


def release(hashes: Iterable[str]) -> None:
    released = set(filter(None, hashes))
    # A job may give up a file that it has just stored, and that was there before.
    strays.protect(released & blobs.stored_by_this_job())
    Release.objects.bulk_create(Release(sha256=sha256) for sha256 in released)


def release_deleted(sender: type[Model], instance: Model, **kwargs: object) -> None:
    """Release the files of a row that is deleted with its frame or its night."""
    release(getattr(instance, column) for column in references.COLUMNS[sender])


def release_holder(holder: str) -> None:
    holds = Hold.objects.filter(holder=holder)
    release(references.hashes_in(holds))
    holds.delete()


def release_pictures(night: Night) -> None:
    for model in (NightSummary, Highlight, Movie):
        release(references.hashes_in(model.objects.filter(night=night)))


def delete_reels(reels: QuerySet[Reel]) -> None:
    reels.delete()  # `release_deleted` releases their files


def delete_if_empty(night: Night) -> None:
    Night.objects.select_for_update().get(pk=night.pk)
    if not night.frames.exists():
        _delete_rows(night)


@transaction.atomic
def delete_night(night: Night) -> None:
    Night.objects.select_for_update().get(pk=night.pk)
    own = Q(night=night) | Q(source__in=night.frames.values("source"))
    file_ids = list(UploadedFile.objects.filter(own).values_list("pk", flat=True))
    Night.objects.filter(pk__in=night.adjoining_ids()).mark_changed()
    Label.objects.filter(frame__night=night).delete()
    _delete_rows(night)
    delete_unused_files(file_ids)


@transaction.atomic
def delete_camera(camera: Camera) -> None:
    for night in camera.nights.all():
        delete_night(night)
    delete_unused_files(list(camera.uploadedfile_set.values_list("pk", flat=True)))
    release(references.hashes_in(ParkedPin.objects.filter(camera=camera)))
    camera.delete()


@transaction.atomic
def delete_unused_files(file_ids: list[int]) -> None:
    """Those of these uploaded files that give no night a frame; and archives left without any."""
    archive_ids: set[int] = set()
    for start in range(0, len(file_ids), 500):
        files = UploadedFile.objects.filter(pk__in=file_ids[start : start + 500])
        in_nights = Q(members__night__isnull=False)
        being_read = Q(state=UploadedFile.State.WAITING, readings__gt=0)
        files = files.filter(source__frames=None).exclude(in_nights | being_read)
        files = UploadedFile.objects.filter(pk__in=list(files.values_list("pk", flat=True)))
        archive_ids.update(files.exclude(archive=None).values_list("archive", flat=True))
        source_ids = list(files.values_list("source", flat=True))
        for upload_id, refund in files.values_list("upload").annotate(Sum("charged_bytes")):
            Upload.objects.filter(pk=upload_id).update(stored_bytes=F("stored_bytes") - refund)
        files.delete()
        sources = SourceFile.objects.filter(pk__in=source_ids, uploadedfile=None)
        release(references.hashes_in(sources))
        release(references.hashes_in(ParkedPin.objects.filter(source__in=sources)))
        sources.delete()
    if archive_ids:
        delete_unused_files(list(archive_ids))


def collect() -> bool:
    """Remove a batch of released files. False when there was nothing to do."""
    due = Release.objects.filter(seen_to=False, at__lt=Now() - GRACE).order_by("at")
    if not due.exists():
        return False
    with transaction.atomic():
        blobs.lock_collection(shared=False)
        if Pause.objects.filter(until__gt=Now()).exists():
            return False
        batch = dict(due.values_list("pk", "sha256")[:BATCH])
        hashes = set(batch.values())
        for sha256 in hashes - references.in_use(hashes):
            blobs.delete(sha256)
        Release.objects.filter(pk__in=batch).update(seen_to=True, at=Now())
        Release.objects.filter(seen_to=True, at__lt=Now() - REMEMBERED).delete()
    return True


def _delete_rows(night: Night) -> None:
    release_pictures(night)
    delete_reels(night.reels.all())
    Prediction.objects.filter(frame__night=night).delete()
    Night.objects.filter(pk=night.pk).delete()
