from dataclasses import fields, replace
from datetime import date

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from classifier.sky.disc import Disc
from classifier.sky.lens import Lens
from classifier.tasks import BUBBLES, TASKS, Task, Thresholds


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Place(models.Model):
    latitude_deg = models.FloatField("latitude (°N)", validators=between(-90, 90))
    longitude_deg = models.FloatField("longitude (°E)", validators=between(-180, 180))

    class Meta:
        abstract = True

    @property
    def coordinates(self) -> str:
        north, east = self.latitude_deg, self.longitude_deg
        return f"{abs(north):.2f}° {'NS'[north < 0]}, {abs(east):.2f}° {'EW'[east < 0]}"


class Station(Place):
    """Its coordinates are the default for new cameras."""

    code = models.SlugField(max_length=16, unique=True)
    name = models.CharField(max_length=100)
    simulated = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["code"]

    def __str__(self) -> str:
        return self.code if self.name == self.code else f"{self.name} ({self.code})"


class Camera(Place):
    """One instrument and filter at a station. It has coordinates because a file's header wins."""

    station = models.ForeignKey(Station, models.PROTECT, related_name="cameras")
    instrument = models.CharField(max_length=60)
    filter = models.CharField(max_length=20)
    task_name = models.CharField(
        "task", max_length=16, blank=True, choices=[(name, name) for name in TASKS]
    )  # blank: kept, not classified
    clock_zone = models.CharField(max_length=64, blank=True)  # for times that name no zone

    # Blank means the task's default.
    twilight_sun_altitude_deg = models.FloatField(
        null=True, blank=True, validators=between(-90, 90)
    )
    moon_lit_fraction = models.FloatField(null=True, blank=True, validators=between(0, 1))
    bridge_min = models.FloatField(null=True, blank=True, validators=between(0, 60))
    shortest_event_min = models.FloatField(null=True, blank=True, validators=between(0, 600))
    nominal_cadence_s = models.FloatField(null=True, blank=True, validators=between(0.01, 3600))

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["station", "instrument", "filter"], name="one_camera")
        ]

    def __str__(self) -> str:
        return f"{self.station.code} {self.name}"

    @property
    def name(self) -> str:
        return f"{self.instrument} {self.filter}{' nm' if self.filter[-1:].isdigit() else ''}"

    @property
    def task(self) -> Task:
        return TASKS[self.task_name]

    @property
    def thresholds(self) -> Thresholds:
        own = {field.name: getattr(self, field.name) for field in fields(Thresholds)}
        return replace(self.task.thresholds, **{k: v for k, v in own.items() if v is not None})


class Geometry(models.Model):
    """How a camera looks at the sky, from a night onwards. Without it there is no compass."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="geometries")
    valid_from = models.DateField(
        default=date(1950, 1, 1), help_text="The first night it holds for."
    )
    north_deg = models.FloatField(
        "north (°)", validators=between(0, 360), help_text="Clockwise from the top of the picture."
    )
    mirrored = models.BooleanField(help_text="With north up, east is on the left.")
    half_angle_deg = models.FloatField(
        "half-angle (°)",
        default=90,
        validators=between(30, 110),
        help_text="From the zenith to the disc's rim.",
    )
    layer_height_km = models.FloatField(
        "emission height (km)",
        null=True,
        blank=True,
        validators=between(70, 600),
        help_text="Blank: 250 for bubbles, 110 for aurora.",
    )

    class Meta:
        verbose_name_plural = "geometries"
        constraints = [
            models.UniqueConstraint(fields=["camera", "valid_from"], name="one_geometry")
        ]

    def __str__(self) -> str:
        return (
            f"north {self.north_deg:g}° clockwise from the top, "
            f"{'mirrored' if self.mirrored else 'not mirrored'}, "
            f"half-angle {self.half_angle_deg:g}°, emission at {self.height_km:g} km"
        )

    @property
    def height_km(self) -> float:
        return self.layer_height_km or TASKS.get(self.camera.task_name, BUBBLES).layer_height_km

    def lens(self, disc: Disc) -> Lens:
        return Lens(disc, self.half_angle_deg, self.north_deg, self.mirrored)
