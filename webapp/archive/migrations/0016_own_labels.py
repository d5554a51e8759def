"""Frames now decide their labels together, and keep beside that what each said alone."""

from typing import Any

from django.db import migrations, models
from django.db.models import F


def decide_again(apps: Any, schema_editor: Any) -> None:
    apps.get_model("archive", "Frame").objects.update(
        own_label=F("predicted"),
        own_confidence=F("confidence"),
        own_event_probability=F("event_probability"),
    )
    apps.get_model("archive", "Night").objects.update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("archive", "0015_drop_corrupt")]
    operations = [
        migrations.AddField("frame", "own_label", models.CharField(blank=True, max_length=16)),
        migrations.AddField("frame", "own_confidence", models.FloatField(default=0)),
        migrations.AddField("frame", "own_event_probability", models.FloatField(default=0)),
        migrations.RunPython(decide_again),
    ]
