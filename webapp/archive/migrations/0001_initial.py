import datetime

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("training", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Camera",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "latitude_deg",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (°N)",
                    ),
                ),
                (
                    "longitude_deg",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (°E)",
                    ),
                ),
                ("instrument", models.CharField(max_length=60)),
                ("filter", models.CharField(max_length=20)),
                (
                    "task_name",
                    models.CharField(
                        blank=True,
                        choices=[("bubbles", "bubbles"), ("aurora", "aurora")],
                        max_length=16,
                        verbose_name="task",
                    ),
                ),
                ("clock_zone", models.CharField(blank=True, max_length=64)),
                (
                    "twilight_sun_altitude_deg",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                    ),
                ),
                (
                    "moon_lit_fraction",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "bridge_min",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(60),
                        ],
                    ),
                ),
                (
                    "shortest_event_min",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(600),
                        ],
                    ),
                ),
                (
                    "nominal_cadence_s",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Night",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("published", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("surveyed_revision", models.PositiveIntegerField(default=0)),
                ("summarized_revision", models.PositiveIntegerField(default=0)),
                ("height_px", models.PositiveIntegerField(default=0)),
                ("width_px", models.PositiveIntegerField(default=0)),
                ("disc_x_px", models.FloatField(default=0)),
                ("disc_y_px", models.FloatField(default=0)),
                ("disc_radius_px", models.FloatField(default=0)),
                (
                    "camera",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="nights",
                        to="archive.camera",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="training.modelversion",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Station",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "latitude_deg",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (°N)",
                    ),
                ),
                (
                    "longitude_deg",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (°E)",
                    ),
                ),
                ("code", models.SlugField(max_length=16, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("simulated", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="KeogramPiece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                (
                    "night",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keogram_pieces",
                        to="archive.night",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Frame",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField()),
                ("index", models.PositiveIntegerField()),
                ("height_px", models.PositiveIntegerField()),
                ("width_px", models.PositiveIntegerField()),
                ("bits", models.PositiveSmallIntegerField()),
                ("sun_altitude_deg", models.FloatField()),
                ("moon_altitude_deg", models.FloatField()),
                ("moon_lit_fraction", models.FloatField()),
                ("corrupt", models.BooleanField(default=False)),
                ("sky", models.CharField(blank=True, max_length=10)),
                ("label", models.CharField(blank=True, max_length=16)),
                ("confidence", models.FloatField(default=0)),
                ("covered_s", models.FloatField(default=0)),
                (
                    "night",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="frames",
                        to="archive.night",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("start_limit", models.CharField(blank=True, max_length=10)),
                ("end_limit", models.CharField(blank=True, max_length=10)),
                ("drift_m_s", models.FloatField(null=True)),
                ("drift_error_m_s", models.FloatField(null=True)),
                ("drift_series", models.JSONField(default=list)),
                ("depth", models.FloatField(null=True)),
                ("width_km", models.FloatField(null=True)),
                (
                    "night",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="archive.night",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
            },
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=16)),
                ("confidence", models.FloatField()),
                ("probabilities", models.JSONField()),
                ("explanation", models.JSONField()),
                (
                    "frame",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="archive.frame",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="training.modelversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SourceFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=600)),
                ("size_bytes", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("sha256", "name"), name="one_source_file")
                ],
            },
        ),
        migrations.AddField(
            model_name="frame",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="frames",
                to="archive.sourcefile",
            ),
        ),
        migrations.AddField(
            model_name="camera",
            name="station",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="cameras",
                to="archive.station",
            ),
        ),
        migrations.CreateModel(
            name="Geometry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "valid_from",
                    models.DateField(
                        default=datetime.date(1950, 1, 1), help_text="The first night it holds for."
                    ),
                ),
                (
                    "north_deg",
                    models.FloatField(
                        help_text="Clockwise from the top of the picture.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(360),
                        ],
                        verbose_name="north (°)",
                    ),
                ),
                ("mirrored", models.BooleanField(help_text="With north up, east is on the left.")),
                (
                    "half_angle_deg",
                    models.FloatField(
                        default=90,
                        help_text="From the zenith to the disc's rim.",
                        validators=[
                            django.core.validators.MinValueValidator(30),
                            django.core.validators.MaxValueValidator(110),
                        ],
                        verbose_name="half-angle (°)",
                    ),
                ),
                (
                    "layer_height_km",
                    models.FloatField(
                        blank=True,
                        help_text="Blank: 250 for bubbles, 110 for aurora.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(70),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="emission height (km)",
                    ),
                ),
                (
                    "camera",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="geometries",
                        to="archive.camera",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "geometries",
                "constraints": [
                    models.UniqueConstraint(fields=("camera", "valid_from"), name="one_geometry")
                ],
            },
        ),
        migrations.CreateModel(
            name="NightSummary",
            fields=[
                (
                    "night",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="archive.night",
                    ),
                ),
                ("thresholds", models.JSONField()),
                ("frames", models.PositiveIntegerField()),
                ("recorded_hours", models.FloatField()),
                ("usable_hours", models.FloatField()),
                ("event_hours", models.FloatField()),
                ("sky_hours", models.JSONField()),
                ("class_hours", models.JSONField()),
                ("usable_class_hours", models.JSONField()),
                ("first_seen", models.DateTimeField(null=True)),
                ("last_seen", models.DateTimeField(null=True)),
                ("geometry", models.TextField(blank=True)),
                ("unfamiliar_share", models.FloatField()),
                ("cover", models.CharField(max_length=64)),
                ("vertical_keogram", models.CharField(max_length=64)),
                ("horizontal_keogram", models.CharField(max_length=64)),
                ("cover_time", models.DateTimeField()),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="training.modelversion"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="night",
            index=models.Index(fields=["date"], name="archive_nig_date_ed413c_idx"),
        ),
        migrations.AddConstraint(
            model_name="night",
            constraint=models.UniqueConstraint(fields=("camera", "date"), name="one_night"),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(fields=("frame", "model"), name="one_prediction"),
        ),
        migrations.AddConstraint(
            model_name="frame",
            constraint=models.UniqueConstraint(
                fields=("night", "time", "height_px", "width_px"), name="one_frame"
            ),
        ),
        migrations.AddConstraint(
            model_name="camera",
            constraint=models.UniqueConstraint(
                fields=("station", "instrument", "filter"), name="one_camera"
            ),
        ),
    ]
