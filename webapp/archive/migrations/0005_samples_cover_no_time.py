"""Sparse frames no longer count as hours, so every night is counted again."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models


def mark_nights_changed(apps: Any, schema_editor: Any) -> None:
    apps.get_model("archive", "Night").objects.update(revision=models.F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("archive", "0004_drop_what_was_carried_over")]
    operations = [
        migrations.RemoveField("setup", "nominal_cadence_s"),
        migrations.AddField(
            "setup",
            "longest_cadence_min",
            models.FloatField(
                "longest cadence (min)",
                null=True,
                blank=True,
                validators=[MinValueValidator(0.1), MaxValueValidator(60)],
                help_text="Frames further apart are samples, and cover no time.",
            ),
        ),
        migrations.AddField(
            "nightsummary", "sample_frames", models.PositiveIntegerField(default=0)
        ),
        migrations.AddField("nightsummary", "too_short_hours", models.FloatField(default=0)),
        migrations.RunPython(mark_nights_changed),
    ]
