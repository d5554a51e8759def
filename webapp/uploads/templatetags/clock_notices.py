from collections.abc import Iterable
from typing import Any

from django import template

from classifier.nights.wording import clock_doubt
from webapp.archive.models import Night
from webapp.uploads.clock_doubts import Run, confirmed_offset_min, runs_of

register = template.Library()
register.filter(clock_doubt)
register.filter(confirmed_offset_min)


@register.simple_tag
def doubted_runs(nights: Night | Iterable[Night]) -> list[tuple[Night, Run]]:
    """List each run that any of these nights is in, with the first of them that is."""
    by_camera: dict[Any, list[Night]] = {}
    for night in [nights] if isinstance(nights, Night) else nights:
        by_camera.setdefault(night.camera, []).append(night)
    return [
        (first, run)
        for camera, own in by_camera.items()
        for run in runs_of(camera)
        if (first := next((night for night in own if night.date in run.dates), None))
    ]
