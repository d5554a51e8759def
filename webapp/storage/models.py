from django.db import models
from django.db.models.functions import Now


class Hold(models.Model):
    """Keeps a file that a snapshot or a model needs, even if the file's night is deleted."""

    FILE_COLUMNS = ("sha256",)
    FILE_OWNER_COLUMN = "holder"

    sha256 = models.CharField(max_length=64, db_index=True)
    holder = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["holder", "sha256"], name="one_hold")]


class Release(models.Model):
    """Records that something has stopped using a file. The file goes if nothing else uses it."""

    sha256 = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(db_default=Now())
    # The sweeper has dealt with this release. The row stays for a while, to warn any job that was
    # storing the same bytes.
    seen_to = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["seen_to", "at"])]


class Pause(models.Model):
    """Stops the sweeper from removing files while a backup is being made."""

    until = models.DateTimeField()


class Backup(models.Model):
    """A backup that this database has made or was restored from, and so may replace."""

    token = models.CharField(max_length=32, primary_key=True)


class StrayCheck(models.Model):
    """Its one row says whether the latest search found files that the database does not know."""

    at = models.DateTimeField()
    found = models.BooleanField()
