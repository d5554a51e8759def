import secrets
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.models import Visitor


def new_key() -> str:
    return secrets.token_hex(8)


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def editable_by(self, user: Visitor) -> Self:
        if not user.is_authenticated:
            return self.none()
        return self.all() if user.is_superuser else self.filter(owner=user.pk)

    def visible_to(self, user: Visitor) -> Self:
        released = Q(embargo_until=None) | Q(embargo_until__lte=timezone.now().date())
        public = self.filter(released, published=True, frozen_at__isnull=False)
        return public | self.editable_by(user)


class Snapshot(models.Model):
    """Files that never change, whatever becomes of the nights, labels and models behind them."""

    key = models.SlugField(unique=True, default=new_key)
    title = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    query = models.JSONField()
    published = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)  # by an admin

    # Set when it is frozen.
    frozen_at = models.DateTimeField(null=True)
    embargo_until = models.DateField(null=True)  # the latest of its nights'
    files = models.JSONField(default=dict)  # each name's hash
    nights = models.JSONField(default=list)  # pairs of a night's id and its station's
    simulated = models.BooleanField(default=False)
    acknowledgement = models.TextField(blank=True)

    objects = SnapshotQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.key])

    @property
    def holder(self) -> str:
        return f"snapshot {self.key}"
