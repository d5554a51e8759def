"""Comparing a table of labels with the archive, and importing it."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classifier.tasks import OR
from webapp.accounts.models import User
from webapp.review import labelling
from webapp.review.changes import (
    NEVER_LABELLED,
    Change,
    LabelState,
    Outcome,
    fingerprint,
    label_states,
)
from webapp.review.models import TableImport


class TableRow(NamedTuple):
    frame_id: int
    name: str
    # This is the time of the label that was exported into this row, as in `LabelState`.
    labelled_at: str = ""
    from_frames_table: bool = False
    # The row has no `human_label`, so its name may be the model's pick among a person's classes.
    may_be_pick: bool = False


class StalePreviewError(Exception):
    """The import would no longer do what its preview showed."""


def recent(user: User) -> QuerySet[TableImport]:
    since = timezone.now() - labelling.UNDO_WITHIN
    return TableImport.objects.filter(author=user, created_at__gte=since)


def store(table: TableImport) -> None:
    """Save the table, and delete the imports that are too old to undo."""
    TableImport.objects.filter(created_at__lt=timezone.now() - labelling.UNDO_WITHIN).delete()
    table.save()


def plan(table: TableImport) -> list[Change]:
    """List what the table would change now, conflicts first. Deleted frames are left out."""
    rows = [TableRow(*row) for row in table.rows]
    frames = labelling.editable_frames(table.author).only("pk")
    states = label_states(frames.in_bulk([row.frame_id for row in rows]))
    changes = [
        Change(row.frame_id, row.name, old, _conflicts(row, old))
        for row in rows
        if (old := states.get(row.frame_id)) and not _agrees(row, old)
    ]
    return sorted(changes, key=lambda change: not change.conflict)


@transaction.atomic
def apply(table: TableImport, replace: str, previewed: str | None = None) -> Outcome:
    """Import the table. `previewed` is the fingerprint of the plan that its author was shown."""
    frames = labelling.lock_frames(table.author, [row[0] for row in table.rows])
    changes = [change for change in plan(table) if change.frame_id in frames]
    if previewed not in (None, fingerprint(changes)):
        raise StalePreviewError
    outcome = labelling.save(table.author, frames, Outcome.of(changes, replace))
    table.rows, table.changed, table.edit_id = [], len(outcome.made), outcome.edit_id
    table.created_at = timezone.now()  # The week for undoing starts now, and not at the preview.
    store(table)
    return outcome


def _agrees(row: TableRow, old: LabelState) -> bool:
    # For `cloudy or moon`, a frames table's `label` is the one that the model chose.
    return row.name == old.name or (row.may_be_pick and row.name in old.name.split(OR))


def _conflicts(row: TableRow, old: LabelState) -> bool:
    """Return whether the row would overrule a label that its author may not have seen.

    Only a row that was exported from the frame's present label is known to be newer than it.
    """
    if old.by_undo:  # A table whose import was undone can be corrected and imported again.
        return bool(row.labelled_at) or row.from_frames_table
    return old != NEVER_LABELLED and row.labelled_at != old.made_at
