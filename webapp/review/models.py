from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Edit(models.Model):
    """One act of labelling, with what it replaced."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    made_at = models.DateTimeField()  # Its labels have this same time.
    frame_ids = models.JSONField()
    # For each frame that had a label or a removal, this holds its id and then its `LabelState`.
    replaced = models.JSONField()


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
    # Each row is a `TableRow`. The list is emptied once the rows are imported.
    rows = models.JSONField()
    # This counts the rows that were left out for being predictions.
    predictions = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(null=True)  # This is None until it is imported.
    # This becomes None again when the import is undone.
    edit = models.OneToOneField(Edit, models.SET_NULL, null=True)

    def get_absolute_url(self) -> str:
        return reverse("review-import-preview", args=[self.pk])


class Sample(models.Model):
    """The frames on which a camera's accuracy is measured: those up to `last_frame_id`.

    Newer frames join the sample once enough of them have been reviewed.
    """

    camera = models.OneToOneField("archive.Camera", models.CASCADE, primary_key=True)
    last_frame_id = models.BigIntegerField()
