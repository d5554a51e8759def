from typing import Any

from django.conf import settings
from django.db import migrations, models


def _optional(to: str) -> Any:
    return models.ForeignKey(to, models.SET_NULL, null=True, related_name="+")


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0004_drop_what_was_carried_over"),
        ("climatology", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField("snapshot", "night_count", models.PositiveIntegerField(default=0)),
        migrations.CreateModel(
            name="SnapshotNight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        "climatology.snapshot", models.CASCADE, related_name="origins"
                    ),
                ),
                ("night", _optional("archive.night")),
                ("camera", _optional("archive.camera")),
                ("station", _optional("archive.station")),
                ("last_embargo_until", models.DateField(null=True)),
                ("night_date", models.DateField(null=True, db_index=True)),
                ("camera_name", models.CharField(max_length=100, blank=True)),
                ("camera_owner", _optional(settings.AUTH_USER_MODEL)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("snapshot", "night"), name="one_snapshot_night")
                ]
            },
        ),
    ]
