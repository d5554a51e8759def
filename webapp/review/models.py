from django.conf import settings
from django.db import models


class Edit(models.Model):
    """One act of labelling, with what it replaced."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    made_at = models.DateTimeField()  # the same as its labels'
    frame_ids = models.JSONField()
    replaced = models.JSONField()  # of each label: frame, name, author and time


class Sample(models.Model):
    """A camera's accuracy is of its frames up to this id, until reviewing catches up with more."""

    camera = models.OneToOneField("archive.Camera", models.CASCADE, primary_key=True)
    last_frame_id = models.BigIntegerField()
