"""Recover which labels were taken away, and find imports that look like a model's predictions."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, Exists, F, OuterRef, Q

# A person may well agree with a model on fewer frames than this.
FEWEST_SUSPECT_LABELS = 10


def find_removals(apps: Apps, editor: object) -> None:
    """A frame that has no label, though an edit replaced one there, lost it to the last of them."""
    removal = apps.get_model("review", "Removal")
    last = {}
    for edit in apps.get_model("review", "Edit").objects.order_by("made_at").iterator():
        for frame_id, *_ in edit.replaced:
            last[frame_id] = {"author_id": edit.author_id, "made_at": edit.made_at}
    unlabelled = apps.get_model("archive", "Frame").objects.filter(review=None).only("pk")
    removal.objects.bulk_create(
        removal(frame_id=pk, **last[pk]) for pk in unlabelled.in_bulk(list(last))
    )


def find_suspects(apps: Apps, editor: object) -> None:
    """Flag each large edit whose labels mostly repeat a prediction, if it may have been an import.

    The labels of one edit share their author and time.
    """
    same = apps.get_model("archive", "Prediction").objects.filter(
        frame=OuterRef("frame"), label=OuterRef("name")
    )
    # Another migration may have deleted a prediction, but its frame still holds a copy.
    repeats = Q(Exists(same)) | Q(name=F("frame__predicted"))
    labels = apps.get_model("archive", "Label").objects.exclude(frame=None)
    records = apps.get_model("review", "Edit").objects
    edits = labels.values("author_id", "made_at").annotate(
        count=Count("pk"), repeated=Count("pk", filter=repeats)
    )
    for edit in list(edits.filter(count__lt=2 * F("repeated"))):
        key = {"author_id": edit["author_id"], "made_at": edit["made_at"]}
        own, record = labels.filter(**key), records.filter(**key).first()
        # Some of its labels may have been replaced since. Only its record still counts those.
        size = len(record.frame_ids) if record else edit["count"]
        if size >= FEWEST_SUSPECT_LABELS and not (record and _gave_a_label_again(record, own)):
            suspect = apps.get_model("training", "SuspectImport").objects.create(**key)
            suspect.cleared_frames.add(*own.exclude(repeats).values_list("frame", flat=True))


def _gave_a_label_again(record: Any, labels: Any) -> bool:
    """Return whether the edit replaced a label with the same one, which an import never did."""
    replaced = {(frame_id, name) for frame_id, name, *_ in record.replaced}
    return not replaced.isdisjoint(labels.values_list("frame", "name"))


class Migration(migrations.Migration):
    dependencies = [("review", "0002_removals_and_imports"), ("training", "0003_suspect_imports")]

    operations = [
        migrations.RunPython(find_removals, migrations.RunPython.noop),
        migrations.RunPython(find_suspects, migrations.RunPython.noop),
    ]
