"""A corrupt frame now says why. The surveys that an earlier migration asked for fill that in."""

from typing import Any

from django.db import migrations, models


def keep_corrupt_frames_corrupt(apps: Any, schema_editor: Any) -> None:
    apps.get_model("archive", "Frame").objects.filter(corrupt=True).update(fault="noise")


class Migration(migrations.Migration):
    dependencies = [("archive", "0013_christmas_valley")]
    operations = [
        migrations.AddField("frame", "fault", models.CharField(blank=True, max_length=8)),
        migrations.RunPython(keep_corrupt_frames_corrupt),
    ]
