from django.conf import settings
from django.db import models
from django.urls import reverse

from webapp.archive.models import Camera, Night, SourceFile


class Upload(models.Model):
    # None for an import from the shell, which acts as an admin.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    submitted = models.BooleanField(default=False)
    # Its owner has said which camera it is, and that outranks a guess from earlier uploads.
    names_its_camera = models.BooleanField(default=False)
    nights = models.ManyToManyField(Night, related_name="uploads")

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    def editable_nights(self) -> models.QuerySet[Night]:
        return Night.objects.editable_by(self.owner) if self.owner else Night.objects.all()


class UploadedFile(models.Model):
    """What became of one file of an upload."""

    class State(models.TextChoices):
        WAITING = "waiting", "waiting to be read"
        UNKNOWN_CAMERA = "unknown", "from an unknown camera"
        ADDED = "added", "added"
        DUPLICATE = "duplicate", "already in the archive"
        SET_ASIDE = "set aside", "set aside"
        PROBLEM = "problem", "with a problem"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    source = models.ForeignKey(SourceFile, models.PROTECT)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    reason = models.TextField(blank=True)
    # For an unknown camera: files with the same question are asked about once.
    question = models.CharField(max_length=64, blank=True)
    clues = models.JSONField(default=dict)
    camera = models.ForeignKey(Camera, models.SET_NULL, null=True)  # the answer

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "source"], name="once_an_upload")]
