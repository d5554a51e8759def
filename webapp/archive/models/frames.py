from collections.abc import Iterator

from django.db import models

from classifier.readers import RawFrame, read_frames
from classifier.sky.ephemeris import SunAndMoon
from webapp import blobs
from webapp.archive.models.nights import Night


class SourceFile(models.Model):
    """A file byte for byte. Its name is part of it, because a name may hold its only time."""

    sha256 = models.CharField(max_length=64)
    name = models.CharField(max_length=600)
    size_bytes = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sha256", "name"], name="one_source_file")]

    def __str__(self) -> str:
        return self.name

    def read(self) -> Iterator[RawFrame]:
        with blobs.open_blob(self.sha256) as stream:
            yield from read_frames(self.name, stream)


class Frame(models.Model):
    """A camera and a time. Equal pixels at different times are different frames."""

    night = models.ForeignKey(Night, models.CASCADE, related_name="frames", db_index=False)
    time = models.DateTimeField()
    source = models.ForeignKey(SourceFile, models.PROTECT, related_name="frames")
    index = models.PositiveIntegerField()
    height_px = models.PositiveIntegerField()
    width_px = models.PositiveIntegerField()
    bits = models.PositiveSmallIntegerField()
    sun_altitude_deg = models.FloatField()
    moon_altitude_deg = models.FloatField()
    moon_lit_fraction = models.FloatField()
    corrupt = models.BooleanField(default=False)

    # How the night's summary counted it, saved with that summary. Blank: not counted.
    sky = models.CharField(max_length=10, blank=True)
    label = models.CharField(max_length=16, blank=True)
    confidence = models.FloatField(default=0)
    covered_s = models.FloatField(default=0)

    class Meta:
        # A night counts frames of one size only, so a copy of another size can wait beside one.
        constraints = [
            models.UniqueConstraint(
                fields=["night", "time", "height_px", "width_px"], name="one_frame"
            )
        ]

    @property
    def sun_and_moon(self) -> SunAndMoon:
        return SunAndMoon(self.sun_altitude_deg, self.moon_altitude_deg, self.moon_lit_fraction)


class Prediction(models.Model):
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="predictions", db_index=False)
    model = models.ForeignKey("training.ModelVersion", models.PROTECT)
    label = models.CharField(max_length=16)
    confidence = models.FloatField()
    probabilities = models.JSONField()
    # Saved with it, so that a page can explain a verdict without running the model.
    explanation = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["frame", "model"], name="one_prediction")]


class KeogramPiece(models.Model):
    """The zenith cuts of one job's frames, so that a summary need not decode the night again."""

    night = models.ForeignKey(Night, models.CASCADE, related_name="keogram_pieces")
    sha256 = models.CharField(max_length=64)
