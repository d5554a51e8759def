"""Geometry and cloud now come from the stars, so every night is surveyed again."""

from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


def mark_nights_changed(apps: Any, schema_editor: Any) -> None:
    apps.get_model("archive", "NightSummary").objects.exclude(geometry="").update(
        geometry_source="set-up"
    )
    apps.get_model("archive", "Night").objects.update(revision=models.F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0009_files_in_doubt"),
    ]

    operations = [
        migrations.CreateModel(
            name="NightSurvey",
            fields=[
                (
                    "night",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="survey",
                        serialize=False,
                        to="archive.night",
                    ),
                ),
                ("sample_digest", models.CharField(max_length=32)),
                ("findings_json", models.JSONField()),
                ("geometry_json", models.JSONField()),
                ("solved", models.BooleanField(default=False)),
                ("clock_offset_min", models.IntegerField(default=0)),
                ("contradicted", models.BooleanField(default=False)),
                ("turned", models.BooleanField(default=False)),
            ],
        ),
        migrations.RemoveField(
            model_name="night",
            name="mirrored",
        ),
        migrations.RemoveField(
            model_name="night",
            name="north_deg",
        ),
        migrations.AddField(
            model_name="frame",
            name="cloud_cover",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="nightsummary",
            name="clock_offset_min",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="nightsummary",
            name="geometry_error_deg",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="nightsummary",
            name="geometry_source",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="setup",
            name="cloud_cover_limit",
            field=models.FloatField(
                blank=True,
                help_text="The share of the stars that are missing or dimmed.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="cloud: cover above (0 to 1)",
            ),
        ),
        migrations.AddField(
            model_name="setup",
            name="dismissed_offsets_min",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="setup",
            name="skymap_json",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="setup",
            name="north_deg",
            field=models.FloatField(
                blank=True,
                help_text="Clockwise from the top. Blank: the stars say.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(360),
                ],
                verbose_name="north (°)",
            ),
        ),
        migrations.AddField("frame", "shows_moon", models.BooleanField(default=False)),
        migrations.RunPython(mark_nights_changed),
    ]
