from datetime import timedelta
from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse

from classifier.nights.calendar import night_start
from classifier.nights.statistics import occurrence
from classifier.sky.disc import Disc
from webapp.accounts.models import User
from webapp.archive.models.cameras import Camera, Geometry

if TYPE_CHECKING:
    from webapp.archive.models.frames import Frame

# No break that may be bridged is longer, so frames further from noon cannot share an event.
NEAR_NOON = timedelta(hours=1)


class NightQuerySet(models.QuerySet["Night"]):
    def editable_by(self, user: User | AnonymousUser) -> Self:
        if not user.is_authenticated:
            return self.none()
        return self.all() if user.is_superuser else self.filter(owner=user)

    def visible_to(self, user: User | AnonymousUser) -> Self:
        if not user.is_authenticated:
            return self.filter(published=True)
        return self.filter(published=True) | self.editable_by(user)

    def unsettled(self) -> Self:
        """Those whose statistics are missing or out of date."""
        return self.filter(summarized_revision__lt=models.F("revision"))

    def mark_changed(self) -> None:
        """The sweeper will bring their statistics up to date."""
        self.update(revision=models.F("revision") + 1)


class Night(models.Model):
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="nights")
    date = models.DateField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    published = models.BooleanField(default=False)

    # Each change counts one up; the other two say which change each step has caught up with.
    revision = models.PositiveIntegerField(default=0)
    surveyed_revision = models.PositiveIntegerField(default=0)
    summarized_revision = models.PositiveIntegerField(default=0)

    # Set by the survey.
    model = models.ForeignKey("training.ModelVersion", models.PROTECT, null=True)
    height_px = models.PositiveIntegerField(default=0)
    width_px = models.PositiveIntegerField(default=0)
    disc_x_px = models.FloatField(default=0)
    disc_y_px = models.FloatField(default=0)
    disc_radius_px = models.FloatField(default=0)

    objects = NightQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["camera", "date"], name="one_night")]
        indexes = [models.Index(fields=["date"])]

    def __str__(self) -> str:
        return f"{self.camera}, night of {self.date}"

    def get_absolute_url(self) -> str:
        return reverse("night", args=[self.pk])

    @property
    def disc(self) -> Disc:
        return Disc(self.disc_x_px, self.disc_y_px, self.disc_radius_px)

    @property
    def settled(self) -> bool:
        return self.summarized_revision == self.revision

    def geometry(self) -> Geometry | None:
        return (
            self.camera.geometries.filter(valid_from__lte=self.date).order_by("valid_from").last()
        )

    def sky_frames(self) -> "models.QuerySet[Frame]":
        """Those of the night's usual size, in time order."""
        return self.frames.filter(height_px=self.height_px, width_px=self.width_px).order_by("time")

    def odd_frames(self) -> "models.QuerySet[Frame]":
        """Status images and the like, which are set aside for being of another size."""
        odd = self.frames.exclude(height_px=self.height_px, width_px=self.width_px)
        return odd.select_related("source").order_by("time") if self.height_px else odd.none()

    def adjoining_ids(self) -> list[int]:
        return [other.pk for days in (-1, 1) if (other := self.adjoining(days))]

    def adjoining(self, days: int) -> "Night | None":
        """The night before (-1) or after (1), if the camera ran through the noon between."""
        other = self.camera.nights.filter(date=self.date + timedelta(days)).first()
        if other is None:
            return None
        noon = night_start(max(self.date, other.date), self.camera.longitude_deg)
        near = (noon - NEAR_NOON, noon + NEAR_NOON)
        ran = all(night.frames.filter(time__range=near).exists() for night in (self, other))
        return other if ran else None


class NightSummary(models.Model):
    """A night's statistics, with the model and thresholds that gave them."""

    night = models.OneToOneField(Night, models.CASCADE, primary_key=True, related_name="summary")
    model = models.ForeignKey("training.ModelVersion", models.PROTECT)
    thresholds = models.JSONField()
    frames = models.PositiveIntegerField()
    recorded_hours = models.FloatField()
    usable_hours = models.FloatField()
    event_hours = models.FloatField()
    sky_hours = models.JSONField()
    class_hours = models.JSONField()
    usable_class_hours = models.JSONField()
    first_seen = models.DateTimeField(null=True)
    last_seen = models.DateTimeField(null=True)
    geometry = models.TextField(blank=True)  # in words, as it was when events were measured
    unfamiliar_share = models.FloatField()  # of the frames taken in the dark, to the model

    # Hashes of stored pictures.
    cover = models.CharField(max_length=64)
    vertical_keogram = models.CharField(max_length=64)
    horizontal_keogram = models.CharField(max_length=64)
    cover_time = models.DateTimeField()

    @property
    def occurrence(self) -> float | None:
        return occurrence(self.event_hours, self.usable_hours)


class Event(models.Model):
    """It belongs to the night in which it starts, and may end in the next."""

    night = models.ForeignKey(Night, models.CASCADE, related_name="events")
    start = models.DateTimeField()
    end = models.DateTimeField()
    start_limit = models.CharField(max_length=10, blank=True)
    end_limit = models.CharField(max_length=10, blank=True)

    # See classifier.bubbles.physics.
    drift_m_s = models.FloatField(null=True)
    drift_error_m_s = models.FloatField(null=True)
    drift_series = models.JSONField(default=list)
    depth = models.FloatField(null=True)
    width_km = models.FloatField(null=True)

    class Meta:
        ordering = ["start"]

    @property
    def duration_min(self) -> float:
        return (self.end - self.start).total_seconds() / 60
