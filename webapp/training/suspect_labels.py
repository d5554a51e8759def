"""Labels that may be imported predictions. They neither train a model nor measure one."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from webapp.archive.models import Camera, Label
from webapp.training.models import SuspectImport

Cleared = SuspectImport.cleared_frames.through


def is_suspect() -> Q:
    """Match the labels of suspect imports, except those that have been cleared."""
    imports = SuspectImport.objects.filter(author=OuterRef("author"), made_at=OuterRef("made_at"))
    cleared = Cleared.objects.filter(
        frame=OuterRef("frame"),
        suspectimport__author=OuterRef("author"),
        suspectimport__made_at=OuterRef("made_at"),
    )
    return Q(Exists(imports), ~Exists(cleared), frame__isnull=False)


def of_cameras(cameras: Iterable[Camera] | QuerySet[Camera]) -> QuerySet[Label]:
    return Label.objects.filter(is_suspect(), frame__night__camera__in=cameras)


def clear(labels: QuerySet[Label]) -> None:
    """Record that a person has confirmed these labels."""
    imports = {(row.author_id, row.made_at): row.pk for row in SuspectImport.objects.all()}
    rows = labels.filter(is_suspect()).values_list("frame", "author", "made_at")
    cleared = (Cleared(frame_id=pk, suspectimport_id=imports[by, at]) for pk, by, at in rows)
    Cleared.objects.bulk_create(cleared, ignore_conflicts=True, batch_size=5000)


def notice(cameras: Iterable[Camera] | QuerySet[Camera]) -> str:
    """Say how many of these cameras' labels are left out. Return an empty string if none are."""
    if count := of_cameras(cameras).count():
        return f"Labels that may be imported predictions are left out: {count:,}."
    return ""
