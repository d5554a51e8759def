"""Recover which labels were taken away, and find imports that look like a model's predictions."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, Exists, OuterRef, Q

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
    """The labels of one edit share their author and time. Only an import gives several classes."""
    suspect = apps.get_model("review", "SuspectImport")
    same = apps.get_model("archive", "Prediction").objects.filter(
        frame=OuterRef("frame"), label=OuterRef("name")
    )
    labels = apps.get_model("archive", "Label").objects.exclude(frame=None)
    edits = labels.values_list("frame__night__camera", "author", "made_at").annotate(
        labels=Count("pk"),
        classes=Count("name", distinct=True),
        predicted=Count("pk", filter=Q(Exists(same))),
    )
    suspect.objects.bulk_create(
        suspect(camera_id=camera_id, author_id=author_id, made_at=made_at)
        for camera_id, author_id, made_at, count, classes, predicted in edits
        if classes > 1 and predicted == count >= FEWEST_SUSPECT_LABELS
    )


class Migration(migrations.Migration):
    dependencies = [("review", "0002_removals_and_imports")]

    operations = [
        migrations.RunPython(find_removals, migrations.RunPython.noop),
        migrations.RunPython(find_suspects, migrations.RunPython.noop),
    ]
