"""Stored labels that look like imported predictions. Only a person can say whether they are."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from webapp.accounts.models import User
from webapp.archive.models import Camera, Label
from webapp.review.importing import TableRow
from webapp.review.models import TableImport
from webapp.training import suspect_labels
from webapp.training.models import SuspectImport


class Question(NamedTuple):
    suspect: SuspectImport
    label_count: int
    cameras: QuerySet[Camera]


def editable_by(user: User) -> QuerySet[SuspectImport]:
    """Select the suspect imports that gave a label to one of the user's cameras."""
    labels = Label.objects.filter(
        frame__night__camera__in=Camera.objects.editable_by(user),
        author=OuterRef("author"),
        made_at=OuterRef("made_at"),
    )
    return SuspectImport.objects.filter(Exists(labels))


def open_questions(user: User) -> list[Question]:
    """List the imports that still have suspect labels on the user's cameras."""
    questions = []
    for suspect in editable_by(user).select_related("author").order_by("made_at"):
        labels = _labels(user, suspect)
        if count := labels.count():
            cameras = Camera.objects.filter(pk__in=labels.values("frame__night__camera"))
            questions.append(Question(suspect, count, cameras.select_related("station")))
    return questions


def removal_table(user: User, suspect: SuspectImport) -> TableImport:
    """Build a table that removes the suspect labels, so that this can be previewed and undone."""
    ids = _labels(user, suspect).order_by("frame__time").values_list("frame", flat=True)
    rows = [TableRow(pk, "", suspect.made_at.isoformat()) for pk in ids]
    return TableImport(author=user, title="Removal of labels that repeat predictions", rows=rows)


def keep(user: User, suspect: SuspectImport) -> None:
    """Record that a person checked the import's labels, on the user's own cameras only."""
    suspect_labels.clear(_labels(user, suspect))


def _labels(user: User, suspect: SuspectImport) -> QuerySet[Label]:
    labels = suspect_labels.of_cameras(Camera.objects.editable_by(user))
    return labels.filter(author=suspect.author_id, made_at=suspect.made_at)
