import datetime

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import webapp.archive.models.frames


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0001_initial"),
        ("training", "0002_review_and_sharing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]
    operations = [
        migrations.CreateModel(
            name="Movie",
            fields=[
                (
                    "night",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="movie",
                        serialize=False,
                        to="archive.night",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("sha256", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="NightTally",
            fields=[
                (
                    "night",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="tally",
                        serialize=False,
                        to="archive.night",
                    ),
                ),
                ("hours", models.BinaryField()),
                ("spans", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "valid_from",
                    models.DateField(default=datetime.date(1950, 1, 1), verbose_name="first night"),
                ),
                (
                    "disc_x_px",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-10000),
                            django.core.validators.MaxValueValidator(20000),
                        ],
                        verbose_name="centre x (px)",
                    ),
                ),
                (
                    "disc_y_px",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-10000),
                            django.core.validators.MaxValueValidator(20000),
                        ],
                        verbose_name="centre y (px)",
                    ),
                ),
                (
                    "disc_radius_px",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(16),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="radius (px)",
                    ),
                ),
                ("frame_height_px", models.PositiveIntegerField(default=0)),
                ("frame_width_px", models.PositiveIntegerField(default=0)),
                (
                    "north_deg",
                    models.FloatField(
                        blank=True,
                        help_text="Clockwise from the top. Blank: no compass, and no drift.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(360),
                        ],
                        verbose_name="north (°)",
                    ),
                ),
                (
                    "mirrored",
                    models.BooleanField(
                        default=False, help_text="With north up, east is on the left."
                    ),
                ),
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
                    "horizon_cut_deg",
                    models.FloatField(
                        default=0,
                        help_text="Sky below this elevation is left out.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="horizon cut (°)",
                    ),
                ),
                (
                    "layer_height_km",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(70),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="emission height (km)",
                    ),
                ),
                ("clock_zone", models.CharField(blank=True, max_length=64, verbose_name="clock")),
                (
                    "clock_overrules",
                    models.BooleanField(
                        default=False,
                        help_text="Take all their times as on that clock.",
                        verbose_name="the files' UT is wrong",
                    ),
                ),
                (
                    "twilight_sun_altitude_deg",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="twilight: Sun above (°)",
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
                        verbose_name="Moon: lit more than (0 to 1)",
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
                        verbose_name="bridge breaks up to (min)",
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
                        verbose_name="shortest event (min)",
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
                        verbose_name="a lone frame covers (s)",
                    ),
                ),
            ],
            options={"ordering": ["valid_from"]},
        ),
        migrations.AddField(
            model_name="camera",
            name="date_order",
            field=models.CharField(
                blank=True,
                choices=[
                    ("dmy", "Day, month, year"),
                    ("mdy", "Month, day, year"),
                    ("ymd", "Year, month, day"),
                ],
                max_length=3,
            ),
        ),
        migrations.AddField(
            model_name="camera",
            name="model",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="training.modelversion",
            ),
        ),
        migrations.AddField(
            model_name="camera", name="signatures", field=models.JSONField(default=list)
        ),
        migrations.AddField(
            model_name="event", name="after_sunset_hours", field=models.FloatField(null=True)
        ),
        migrations.AddField(
            model_name="frame", name="event_probability", field=models.FloatField(default=0)
        ),
        migrations.AddField(
            model_name="frame",
            name="lot",
            field=models.FloatField(db_index=True, default=webapp.archive.models.frames.draw_lot),
        ),
        migrations.AddField(
            model_name="frame", name="predicted", field=models.CharField(blank=True, max_length=16)
        ),
        migrations.AddField(
            model_name="frame", name="reviewed", field=models.BooleanField(default=False)
        ),
        migrations.AddField(
            model_name="night", name="awaits_model", field=models.BooleanField(default=False)
        ),
        migrations.AddField(
            model_name="night", name="embargo_until", field=models.DateField(blank=True, null=True)
        ),
        migrations.AddField(
            model_name="night", name="mirrored", field=models.BooleanField(default=False)
        ),
        migrations.AddField(
            model_name="night", name="north_deg", field=models.FloatField(default=0)
        ),
        migrations.AddField(
            model_name="night", name="pinned", field=models.BooleanField(default=False)
        ),
        migrations.AddField(
            model_name="night", name="sky_share", field=models.FloatField(default=1)
        ),
        migrations.AddField(
            model_name="nightsummary",
            name="dark_by_day",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="nightsummary", name="end", field=models.DateTimeField(null=True)
        ),
        migrations.AddField(
            model_name="nightsummary",
            name="reviewed_frames",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="nightsummary", name="reviewed_hours", field=models.FloatField(default=0)
        ),
        migrations.AddField(
            model_name="nightsummary", name="setup", field=models.JSONField(default=dict)
        ),
        migrations.AddField(
            model_name="nightsummary", name="start", field=models.DateTimeField(null=True)
        ),
        migrations.AddField(
            model_name="station",
            name="credit",
            field=models.CharField(blank=True, help_text="Who runs and funds it.", max_length=300),
        ),
        migrations.AddField(
            model_name="station",
            name="members",
            field=models.ManyToManyField(
                blank=True, related_name="stations", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="station",
            name="terms",
            field=models.TextField(
                blank=True,
                help_text="A licence, or whom to ask before using its data.",
                max_length=2000,
            ),
        ),
        migrations.CreateModel(
            name="Highlight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("picture", models.CharField(max_length=64)),
                ("score", models.FloatField(default=0)),
                ("pinned", models.BooleanField(db_index=True, default=False)),
                (
                    "frame",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="highlight",
                        to="archive.frame",
                    ),
                ),
                (
                    "night",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="highlights",
                        to="archive.night",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=80)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "frame",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="review",
                        to="archive.frame",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="archive.sourcefile"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cuts", models.CharField(db_index=True, max_length=64)),
                ("previews", models.CharField(db_index=True, max_length=64)),
                (
                    "night",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reels",
                        to="archive.night",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="frame",
            name="reel",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="frames",
                to="archive.reel",
            ),
        ),
        migrations.AddIndex(
            model_name="frame",
            index=models.Index(
                fields=["night", "label", "confidence"], name="archive_fra_night_i_cd9d1a_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="frame",
            index=models.Index(
                fields=["night", "confidence"], name="archive_fra_night_i_6d7bae_idx"
            ),
        ),
        migrations.AddField(
            model_name="setup",
            name="camera",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="setups",
                to="archive.camera",
            ),
        ),
        migrations.AddConstraint(
            model_name="setup",
            constraint=models.UniqueConstraint(fields=("camera", "valid_from"), name="one_setup"),
        ),
    ]
