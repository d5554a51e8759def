"""A night's statistics: its hours of each sky state, of each class and inside events."""

from dataclasses import dataclass

import numpy as np

from classifier.common.arrays import Array
from classifier.nights.counting import CountedFrames
from classifier.nights.sky_state import Sky
from classifier.tasks import Task


@dataclass(frozen=True)
class NightStatistics:
    frames: int
    sample_frames: int
    recorded_hours: float
    usable_hours: float
    too_short_hours: float  # of usable sky, in spells that could not hold an event
    event_hours: float
    sky_hours: dict[str, float]  # they add up to the recorded hours
    class_hours: dict[str, float]  # of all frames but corrupt ones
    usable_class_hours: dict[str, float]
    first_seen_s: float | None
    last_seen_s: float | None
    clock_offset_min: int  # unless it is 0, the stars doubt the clock, and no time is counted


def occurrence(event_hours: float, usable_hours: float) -> float | None:
    """Return the share of the usable time that was inside events.

    Without usable time it is None and not 0, because a cloudy night is not a quiet one.
    """
    return event_hours / usable_hours if usable_hours else None


def night_statistics(
    counted: CountedFrames, task: Task, clock_offset_min: int = 0
) -> NightStatistics:
    """Add up a night's own time, even where its events reach into the nights beside it."""
    timeline, inside = counted.timeline, counted.in_event

    def hours(frames: Array | slice) -> float:
        return float(timeline.covered_s[frames].sum() / 3600)

    def by_class(frames: Array) -> dict[str, float]:
        return {name: hours(frames & (timeline.labels == name)) for name in task.classes}

    seen_s = timeline.times_s[inside & np.isin(timeline.labels, list(task.event_classes))].tolist()
    return NightStatistics(
        frames=len(timeline.times_s),
        sample_frames=0 if clock_offset_min else int(timeline.samples.sum()),
        recorded_hours=hours(slice(None)),
        usable_hours=hours(counted.countable),
        too_short_hours=hours(timeline.usable & ~counted.countable),
        event_hours=hours(inside),
        sky_hours={sky.value: hours(timeline.skies == sky.value) for sky in Sky},
        class_hours=by_class(timeline.skies != Sky.CORRUPT.value),
        usable_class_hours=by_class(counted.countable),
        first_seen_s=min(seen_s, default=None),
        last_seen_s=max(seen_s, default=None),
        clock_offset_min=clock_offset_min,
    )
