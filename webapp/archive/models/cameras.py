from dataclasses import fields, replace
from datetime import date, datetime
from typing import Any, Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from classifier.nights.calendar import night_of, to_utc
from classifier.readers.dates import DATE_ORDERS
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens
from classifier.tasks import BUBBLES, TASKS, Task, Thresholds
from webapp.accounts.models import User, Visitor

FIRST_NIGHT = date(1950, 1, 1)


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Place(models.Model):
    latitude_deg = models.FloatField("latitude (°N)", validators=between(-90, 90))
    longitude_deg = models.FloatField("longitude (°E)", validators=between(-180, 180))

    class Meta:
        abstract = True

    @property
    def place_deg(self) -> tuple[float, float]:
        return self.latitude_deg, self.longitude_deg

    @property
    def coordinates(self) -> str:
        north, east = self.latitude_deg, self.longitude_deg
        return f"{abs(north):.2f}° {'NS'[north < 0]}, {abs(east):.2f}° {'EW'[east < 0]}"


class StationQuerySet(models.QuerySet["Station"]):
    def editable_by(self, user: Visitor) -> Self:
        if not user.is_authenticated:
            return self.none()
        return self.all() if user.is_superuser else self.filter(members=user)

    def with_any_of(self, nights: models.QuerySet[Any]) -> Self:
        return self.filter(models.Exists(nights.filter(camera__station=models.OuterRef("pk"))))


class Station(Place):
    """Its coordinates are the default for new cameras. Its members share all its nights."""

    code = models.SlugField(max_length=16, unique=True)
    name = models.CharField(max_length=100)
    simulated = models.BooleanField(default=False, editable=False)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="stations")
    credit = models.CharField(max_length=300, blank=True, help_text="Who runs and funds it.")
    terms = models.TextField(
        max_length=2000, blank=True, help_text="A licence, or whom to ask before using its data."
    )

    objects = StationQuerySet.as_manager()

    class Meta:
        ordering = ["code"]

    def __str__(self) -> str:
        return self.code if self.name == self.code else f"{self.name} ({self.code})"

    def get_absolute_url(self) -> str:
        return reverse("station", args=[self.code])

    def is_open_to(self, user: User | None) -> bool:
        """For uploading: its own people, or anyone while it is unused. None is the shell."""
        if user is None or user.is_superuser or not self.pk:
            return True
        unused = not (self.members.exists() or self.cameras.exists())
        return unused or self.members.contains(user)

    def admit(self, user: User | None) -> bool:
        """The first to upload to a station becomes its first member. Use inside a transaction."""
        Station.objects.select_for_update(no_key=True).get(pk=self.pk)
        admitted = self.is_open_to(user)
        if admitted and user and not user.is_superuser:
            self.members.add(user)
        return admitted


class Camera(Place):
    """One instrument and filter at a station. It has coordinates because a file's header wins."""

    station = models.ForeignKey(Station, models.PROTECT, related_name="cameras")
    instrument = models.CharField(max_length=60)
    filter = models.CharField(max_length=20)
    task_name = models.CharField(
        "task", max_length=16, blank=True, choices=[(name, name) for name in TASKS]
    )  # blank: kept, not classified
    date_order = models.CharField(max_length=3, blank=True, choices=DATE_ORDERS)
    signatures = models.JSONField(default=list)  # of the names that its owners said were its own
    # Blank: the task's active model.
    model = models.ForeignKey("training.ModelVersion", models.PROTECT, null=True, editable=False)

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

    def get_absolute_url(self) -> str:
        return reverse("camera", args=[self.pk])

    def setup_on(self, night: date) -> "Setup":
        begun = [setup for setup in self.setups.all() if setup.valid_from <= night]
        return max(begun, key=lambda setup: setup.valid_from, default=Setup(camera=self))

    def setup_at(self, clock_time: datetime) -> "Setup":
        """The latest that has begun by its own clock."""
        for setup in sorted(self.setups.all(), key=lambda setup: setup.valid_from, reverse=True):
            time = to_utc(clock_time.replace(tzinfo=None), setup.clock_zone or "UTC", strict=False)
            if night_of(time, self.longitude_deg) >= setup.valid_from:
                return setup
        return Setup(camera=self)


def _optional(name: str, low: float, high: float, hint: str = "") -> Any:
    return models.FloatField(
        name, null=True, blank=True, validators=between(low, high), help_text=hint
    )


class Setup(models.Model):
    """How a camera looks at the sky, and how its frames are counted, from a night onwards."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="setups")
    valid_from = models.DateField("first night", default=FIRST_NIGHT)

    # Blank: found for each night. It holds only for frames of the size that it was drawn on.
    disc_x_px: float | None = _optional("centre x (px)", -10_000, 20_000)
    disc_y_px: float | None = _optional("centre y (px)", -10_000, 20_000)
    disc_radius_px: float | None = _optional("radius (px)", 16, 10_000)
    frame_height_px = models.PositiveIntegerField(default=0)
    frame_width_px = models.PositiveIntegerField(default=0)

    north_deg: float | None = _optional(
        "north (°)", 0, 360, "Clockwise from the top. Blank: no compass, and no drift."
    )
    mirrored = models.BooleanField(default=False, help_text="With north up, east is on the left.")
    half_angle_deg = models.FloatField(
        "half-angle (°)",
        default=90,
        validators=between(30, 110),
        help_text="From the zenith to the disc's rim.",
    )
    horizon_cut_deg = models.FloatField(
        "horizon cut (°)",
        default=0,
        validators=between(0, 50),
        help_text="Sky below this elevation is left out.",
    )
    layer_height_km: float | None = _optional("emission height (km)", 70, 600)
    clock_zone = models.CharField("clock", max_length=64, blank=True)  # for times that name none
    clock_overrules = models.BooleanField(
        "the files' UT is wrong", default=False, help_text="Take all their times as on that clock."
    )

    # Blank means the task's default.
    twilight_sun_altitude_deg: float | None = _optional("twilight: Sun above (°)", -90, 90)
    moon_lit_fraction: float | None = _optional("Moon: lit more than (0 to 1)", 0, 1)
    bridge_min: float | None = _optional("bridge breaks up to (min)", 0, 60)
    shortest_event_min: float | None = _optional("shortest event (min)", 0, 600)
    nominal_cadence_s: float | None = _optional("a lone frame covers (s)", 0.01, 3600)

    class Meta:
        ordering = ["valid_from"]
        constraints = [models.UniqueConstraint(fields=["camera", "valid_from"], name="one_setup")]

    @property
    def values(self) -> dict[str, Any]:
        """All that it sets."""
        names = (field.attname for field in self._meta.fields)
        return {n: getattr(self, n) for n in names if n not in ("id", "camera_id", "valid_from")}

    @property
    def thresholds(self) -> Thresholds:
        own = {field.name: getattr(self, field.name) for field in fields(Thresholds)}
        return replace(
            self.camera.task.thresholds, **{k: v for k, v in own.items() if v is not None}
        )

    @property
    def height_km(self) -> float:
        return self.layer_height_km or TASKS.get(self.camera.task_name, BUBBLES).layer_height_km

    @property
    def geometry(self) -> str:
        """In words. Empty without a compass."""
        if self.north_deg is None:
            return ""
        return (
            f"north {self.north_deg:g}° clockwise from the top, "
            f"{'mirrored' if self.mirrored else 'not mirrored'}, "
            f"half-angle {self.half_angle_deg:g}°, emission at {self.height_km:g} km"
        )

    def disc(self, height_px: int, width_px: int) -> Disc | None:
        if self.disc_x_px is None or self.disc_y_px is None or self.disc_radius_px is None:
            return None
        drawn_on_these = (height_px, width_px) == (self.frame_height_px, self.frame_width_px)
        return Disc(self.disc_x_px, self.disc_y_px, self.disc_radius_px) if drawn_on_these else None

    def lens(self, disc: Disc) -> Lens | None:
        if self.north_deg is None:
            return None
        return Lens(disc, self.half_angle_deg, self.north_deg, self.mirrored)
