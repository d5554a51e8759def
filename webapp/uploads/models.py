from django.conf import settings
from django.db import models
from django.urls import reverse

from webapp.archive.models import Camera, Night, SourceFile
from webapp.archive.models.nights import NightQuerySet


class Upload(models.Model):
    # None for an import from the shell, which acts as an admin.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    submitted = models.BooleanField(default=False)
    data_set = models.BooleanField(default=False)  # labelled files to train on, which join no night
    # What feeds it, such as a token, if its files are read as they come. It then never closes.
    feed = models.CharField(max_length=64, blank=True)
    # Its owner has said which camera it is, and that outranks a guess from earlier uploads.
    names_its_camera = models.BooleanField(default=False)
    # The clock zone and date order that its sender gave in advance. A camera must agree with them.
    clock_zone = models.CharField(max_length=64, blank=True)
    date_order = models.CharField(max_length=3, blank=True)
    answers = models.JSONField(default=dict)  # the camera's id for each question, for later files
    nights = models.ManyToManyField(Night, related_name="uploads")
    file_count = models.PositiveIntegerField(default=0)
    unpacked_bytes = models.BigIntegerField(default=0)
    stored_bytes = models.BigIntegerField(default=0)  # what it takes of its owner's quota

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    def editable_nights(self) -> NightQuerySet:
        return Night.objects.editable_by(self.owner) if self.owner else Night.objects.all()


class UploadedFile(models.Model):
    """What became of one file of an upload."""

    class State(models.TextChoices):
        ADDED = "added", "added"
        DUPLICATE = "duplicate", "already in the archive"
        UNPACKED = "unpacked", "unpacked"
        WAITING = "waiting", "waiting to be read"
        UNKNOWN_CAMERA = "unknown", "from an unknown camera"
        UNDATED = "undated", "without a time"
        SET_ASIDE = "set aside", "set aside"
        PROBLEM = "problem", "with a problem"

    class Cause(models.TextChoices):
        """The problems that later work looks for. `reason` has the words."""

        CLOCK_CHANGE = "clock change"
        DAMAGED_ARCHIVE = "damaged archive"

    ASKING = (State.UNKNOWN_CAMERA, State.UNDATED)

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    name = models.CharField(max_length=600, default="", db_index=True)
    # None for a member of an archive that is no picture.
    source = models.ForeignKey(SourceFile, models.PROTECT, null=True)
    archive = models.ForeignKey("self", models.SET_NULL, null=True, related_name="members")
    # Size and modification time on its owner's disk. They tell only whether it was sent before.
    stamp = models.CharField(max_length=50, blank=True)
    charged_bytes = models.BigIntegerField(default=0)
    readings = models.PositiveIntegerField(default=0)  # times queued
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    reason = models.TextField(blank=True)
    cause = models.CharField(max_length=16, choices=Cause, blank=True)
    # Its camera has taken it, so it can be read again even if its sender has left the station.
    accepted = models.BooleanField(default=False)
    frame_count = models.PositiveIntegerField(default=0)
    night = models.ForeignKey(Night, models.SET_NULL, null=True, related_name="files")  # its last
    # The night that its frames have left without reaching another. They are no more public than
    # that night when they return, so it is kept even if it is empty.
    left_night = models.ForeignKey(Night, models.SET_NULL, null=True, related_name="left_files")

    # Files with the same question are asked about once.
    question = models.CharField(max_length=64, blank=True)
    clues = models.JSONField(default=dict)
    # The answer, or what was recognized.
    camera = models.ForeignKey(Camera, models.SET_NULL, null=True)
    start_clock = models.CharField(max_length=32, blank=True)  # ISO, on the camera's clock
    cadence_s = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "source"], name="once_an_upload")]
