"""Stored labels that look like imported predictions. Only a person can say whether they are."""

from django.db.models import QuerySet

from webapp.accounts.models import User
from webapp.archive.models import Camera, Label
from webapp.review.importing import TableRow
from webapp.review.models import SuspectImport, TableImport


def editable_by(user: User) -> QuerySet[SuspectImport]:
    return SuspectImport.objects.filter(camera__in=Camera.objects.editable_by(user))


def with_labels(user: User) -> list[tuple[SuspectImport, int]]:
    """List the user's suspect imports that still have labels, each with their number."""
    suspects = editable_by(user).select_related("author", "camera__station").order_by("made_at")
    return [(suspect, count) for suspect in suspects if (count := _labels(suspect).count())]


def removal_table(user: User, suspect: SuspectImport) -> TableImport:
    """Build a table that removes these labels, so that the removal can be previewed and undone."""
    ids = _labels(suspect).order_by("frame__time").values_list("frame", flat=True)
    rows = [TableRow(pk, "", suspect.made_at.isoformat()) for pk in ids]
    return TableImport(author=user, title=f"Removal of predictions at {suspect.camera}", rows=rows)


def _labels(suspect: SuspectImport) -> QuerySet[Label]:
    return Label.objects.filter(
        frame__night__camera=suspect.camera_id, author=suspect.author_id, made_at=suspect.made_at
    )
