"""What the survey found in a night's frames."""

from functools import cached_property

from django.db import models

from classifier.pipeline.geometry import Geometry
from classifier.pipeline.survey import Findings
from webapp.common.typed_json import from_json


class NightSurvey(models.Model):
    """It is kept apart from the night so that lists of nights need not load it."""

    night = models.OneToOneField(
        "archive.Night", models.CASCADE, primary_key=True, related_name="survey"
    )
    # A hash of all that the findings depend on. While it stays the same, they are not made again.
    sample_digest = models.CharField(max_length=32)
    findings_json = models.JSONField()
    geometry_json = models.JSONField()

    # These repeat parts of the above, so that they can be searched.
    solved = models.BooleanField(default=False)  # the night's own stars were fitted
    clock_offset_min = models.IntegerField(default=0)  # see `Geometry.clock_offset_min`
    contradicted = models.BooleanField(default=False)  # see `Compass.contradicted`
    # The camera was moved between the solved night before this one and this one.
    turned = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["night"], condition=models.Q(turned=True), name="turned_nights")
        ]

    @cached_property
    def findings(self) -> Findings:
        return from_json(Findings, self.findings_json)

    @cached_property
    def geometry(self) -> Geometry:
        return from_json(Geometry, self.geometry_json)


class DismissedTurn(models.Model):
    """A member has seen that the camera was moved between these two nights."""

    camera = models.ForeignKey("archive.Camera", models.CASCADE, related_name="dismissed_turns")
    last_before = models.DateField()
    first_after = models.DateField()
    # These identify the move when later uploads have narrowed its dates.
    north_change_deg = models.FloatField()
    difference_deg = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["camera", "first_after"], name="one_dismissed_turn")
        ]
