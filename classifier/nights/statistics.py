"""A night in hours."""

from dataclasses import dataclass

import numpy as np

from classifier.arrays import Array
from classifier.nights.events import Event
from classifier.nights.sky_state import Sky
from classifier.nights.timeline import Timeline
from classifier.tasks import Task


@dataclass(frozen=True)
class NightStatistics:
    frames: int
    recorded_hours: float
    usable_hours: float
    event_hours: float
    sky_hours: dict[str, float]
    class_hours: dict[str, float]  # of all frames but corrupt ones
    usable_class_hours: dict[str, float]
    first_seen_s: float | None
    last_seen_s: float | None


def occurrence(event_hours: float, usable_hours: float) -> float | None:
    """None without usable time: a cloudy night is not a quiet one."""
    return event_hours / usable_hours if usable_hours else None


def inside_events(timeline: Timeline, events: list[Event]) -> Array:
    """Which frames are usable time inside an event, bridged breaks included."""
    inside = np.zeros(len(timeline.times_s), bool)
    for event in events:
        inside |= (timeline.times_s >= event.start_s) & (timeline.times_s <= event.last_seen_s)
    return inside & timeline.usable


def night_statistics(timeline: Timeline, events: list[Event], task: Task) -> NightStatistics:
    """`events` may reach into the nights before and after; only this night's time is counted."""

    def hours(frames: Array | slice) -> float:
        return float(timeline.covered_s[frames].sum() / 3600)

    def by_class(frames: Array) -> dict[str, float]:
        return {name: hours(frames & (timeline.labels == name)) for name in task.classes}

    inside = inside_events(timeline, events)
    seen_s = timeline.times_s[inside & np.isin(timeline.labels, list(task.event_classes))].tolist()
    return NightStatistics(
        frames=len(timeline.times_s),
        recorded_hours=hours(slice(None)),
        usable_hours=hours(timeline.usable),
        event_hours=hours(inside),
        sky_hours={sky.value: hours(timeline.skies == sky.value) for sky in Sky},
        class_hours=by_class(timeline.skies != Sky.CORRUPT.value),
        usable_class_hours=by_class(timeline.usable),
        first_seen_s=min(seen_s, default=None),
        last_seen_s=max(seen_s, default=None),
    )
