from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Edit(models.Model):
    """One act of labelling, with what it replaced."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    made_at = models.DateTimeField()  # the same as its labels'
    frame_ids = models.JSONField()
    replaced = models.JSONField()  # for each frame that had one: its id, then its `LabelState`


class Removal(models.Model):
    """A frame's label was taken away. An older table or undo must not bring it back."""

    frame = models.OneToOneField("archive.Frame", models.CASCADE, primary_key=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    made_at = models.DateTimeField()
    by_undo = models.BooleanField(default=False)


class TableImport(models.Model):
    """A table of labels, from its preview until it is too old to undo."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    title = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)
    rows = models.JSONField()  # each a `TableRow`; emptied once they are imported
    predictions = models.PositiveIntegerField(default=0)  # rows that were left out
    changed = models.PositiveIntegerField(null=True)  # None until it is imported
    edit = models.OneToOneField(Edit, models.SET_NULL, null=True)  # None again once it is undone

    def get_absolute_url(self) -> str:
        return reverse("review-import-preview", args=[self.pk])


class SuspectImport(models.Model):
    """Labels that look like imported predictions, from before the import refused those."""

    camera = models.ForeignKey("archive.Camera", models.CASCADE)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    made_at = models.DateTimeField()  # the same as its labels'


class Sample(models.Model):
    """A camera's accuracy is of its frames up to this id, until reviewing catches up with more."""

    camera = models.OneToOneField("archive.Camera", models.CASCADE, primary_key=True)
    last_frame_id = models.BigIntegerField()
