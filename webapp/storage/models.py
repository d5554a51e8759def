from django.db import models
from django.db.models.functions import Now


class Hold(models.Model):
    """A snapshot or a model needs this file, whatever becomes of its night."""

    FILE_COLUMNS = ("sha256",)
    FILE_OWNER_COLUMN = "holder"

    sha256 = models.CharField(max_length=64, db_index=True)
    holder = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["holder", "sha256"], name="one_hold")]


class Release(models.Model):
    """Something has stopped using this file. It is removed if nothing else does."""

    sha256 = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(db_default=Now())
    # The row stays for a while, to warn whoever was storing the same bytes.
    seen_to = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["seen_to", "at"])]


class Pause(models.Model):
    """Nothing is removed while a backup is being made."""

    until = models.DateTimeField()


class Backup(models.Model):
    """A backup that this database has made or was restored from, and so may replace."""

    token = models.CharField(max_length=32, primary_key=True)
