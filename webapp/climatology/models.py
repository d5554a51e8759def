import secrets
from datetime import date
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import Case, F, Max, When
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse

from webapp.accounts.models import Visitor
from webapp.archive.models import Camera, Night, Station
from webapp.archive.models.nights import frames_moved, under_embargo


def new_key() -> str:
    return secrets.token_hex(8)


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def editable_by(self, user: Visitor) -> Self:
        if not user.is_authenticated:
            return self.none()
        return self.all() if user.is_superuser else self.filter(owner=user.pk)

    def visible_to(self, user: Visitor) -> Self:
        embargoed = SnapshotNight.objects.embargoed().filter(snapshot=models.OuterRef("pk"))
        public = self.filter(~models.Exists(embargoed), published=True, frozen_at__isnull=False)
        return public | self.editable_by(user)


class Snapshot(models.Model):
    """A frozen climatology.

    Its files never change, whatever happens later to the nights, labels and models behind them.
    """

    key = models.SlugField(unique=True, default=new_key)
    title = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    query = models.JSONField()
    published = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)  # Only an admin can withdraw a snapshot.

    # The fields below are set when the snapshot is frozen.
    frozen_at = models.DateTimeField(null=True)
    files = models.JSONField(default=dict)  # This maps each file's name to its hash.
    night_count = models.PositiveIntegerField(default=0)
    simulated = models.BooleanField(default=False)
    acknowledgement = models.TextField(blank=True)

    objects = SnapshotQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.key])

    @property
    def holder(self) -> str:
        return f"snapshot {self.key}"

    @property
    def embargo_until(self) -> date | None:
        """Return the day on which the last embargo of its nights ends, or None if all have."""
        last: date | None = self.origins.embargoed().aggregate(day=Max("embargo_until"))["day"]
        return last


class SnapshotNightQuerySet(models.QuerySet["SnapshotNight"]):
    def embargoed(self) -> Self:
        """Select those whose embargo has not ended, and annotate its end as `embargo_until`."""
        until = Case(When(night=None, then="last_embargo_until"), default=F("night__embargo_until"))
        return self.annotate(embargo_until=until).filter(under_embargo())


class SnapshotNight(models.Model):
    """A night whose frames a snapshot counted. The snapshot follows that night's embargo."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="origins")
    night = models.ForeignKey(Night, models.SET_NULL, null=True, related_name="+")
    # Once the night is deleted, these say whose it was and what its embargo was.
    camera = models.ForeignKey(Camera, models.SET_NULL, null=True, related_name="+")
    station = models.ForeignKey(Station, models.SET_NULL, null=True, related_name="+")
    last_embargo_until = models.DateField(null=True)

    objects = SnapshotNightQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["snapshot", "night"], name="one_snapshot_night")
        ]

    @classmethod
    def of(cls, snapshot_id: int, night: Night) -> Self:
        return cls(
            snapshot_id=snapshot_id,
            night=night,
            camera=night.camera,
            station_id=night.camera.station_id,
            last_embargo_until=night.embargo_until,
        )


@receiver(pre_delete, sender=Night)
def keep_last_embargo(instance: Night, **_: Any) -> None:
    # The embargo is read from the database, because `instance` may be out of date.
    stored = Night.objects.filter(pk=instance.pk).values("embargo_until")
    SnapshotNight.objects.filter(night=instance).update(last_embargo_until=models.Subquery(stored))


@receiver(frames_moved)
def follow_moved_frames(source: Night, target: Night, **kwargs: object) -> None:
    """Make the snapshots of `source` follow the embargo of `target`, which now has its frames.

    It runs after the frames have moved and before `source` is deleted, in that transaction.
    """
    source, target = (Night.objects.get(pk=night.pk) for night in (source, target))
    origins = SnapshotNight.objects.filter(night=source)
    SnapshotNight.objects.bulk_create(
        (SnapshotNight.of(pk, target) for pk in origins.values_list("snapshot", flat=True)),
        ignore_conflicts=True,
    )
    # Nobody could lift the embargo of a deleted night, so it is dropped where `target` carries it.
    carried = (target.embargo_until or date.min) >= (source.embargo_until or date.min)
    if carried and not source.frames.exists():
        origins.delete()
