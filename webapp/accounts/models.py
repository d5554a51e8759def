import hashlib
import secrets
from typing import TypeAlias

from django.conf import settings
from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """A scientist; an admin if `is_superuser`."""

    quota_gb = models.PositiveIntegerField(
        "quota (GB)", null=True, blank=True, help_text="Blank: the site's. Admins have none."
    )

    @property
    def quota_bytes(self) -> int | None:
        quota_gb = settings.QUOTA_GB if self.quota_gb is None else self.quota_gb
        return None if self.is_superuser else round(quota_gb * 1e9)


Visitor: TypeAlias = User | AnonymousUser


def digest(secret: str) -> str:
    """A plain hash will do: these secrets are long and random, unlike passwords."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Secret(models.Model):
    """Shown once, when it is made. Only its hash is kept."""

    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def issue(self) -> str:
        secret = secrets.token_hex(24)
        self.sha256 = digest(secret)
        self.save()
        return secret


class Token(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60, help_text="Such as the computer that will use it.")
    used_on = models.DateField(null=True)


class Invitation(Secret):
    inviter = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    station = models.ForeignKey("archive.Station", models.CASCADE, null=True)
    email = models.EmailField(blank=True)


class FailedSignIn(models.Model):
    """In the database, so that every web process sees them."""

    username_sha256 = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
