"""Deleting a night's own rows, and releasing the files that they name."""

from django.db.models import QuerySet

from webapp.archive.models import Highlight, Movie, Night, NightSummary, Prediction, Reel
from webapp.storage import references, retention


def release_pictures(night: Night) -> None:
    """Release the files of a night's cover, keograms, highlights and movie."""
    for model in (NightSummary, Highlight, Movie):
        retention.release(references.hashes_in(model.objects.filter(night=night)))


def delete_reels(reels: QuerySet[Reel]) -> None:
    reels.delete()  # Their files are released by `retention.release_deleted`.


def delete_if_empty(night: Night) -> None:
    Night.objects.select_for_update().get(pk=night.pk)
    if not night.frames.exists():
        delete_night_rows(night)


def delete_night_rows(night: Night) -> None:
    release_pictures(night)
    delete_reels(night.reels.all())
    Prediction.objects.filter(frame__night=night).delete()
    Night.objects.filter(pk=night.pk).delete()
