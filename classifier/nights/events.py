"""Finding events, which are runs of usable frames that all show an event class."""

from dataclasses import dataclass

import numpy as np

from classifier.common.arrays import Array
from classifier.nights.timeline import Timeline
from classifier.tasks import Task, Thresholds

# An event needs frames that agree, so one frame is never enough, however much time it covers.
MIN_FRAMES = 2
TOLERANCE_S = 1e-3


@dataclass(frozen=True)
class EventSpan:
    """The times of one event.

    A limit says why the true start or end may lie further out. It is empty if the camera saw the
    event start or end.
    """

    start_s: float  # first seen
    last_seen_s: float
    end_s: float  # the end of the time that its last frame covers
    start_limit: str  # "edge" (of the data), "gap", or the neighbouring frame's sky state
    end_limit: str


def find_events(timeline: Timeline, task: Task, thresholds: Thresholds) -> list[EventSpan]:
    return _runs(timeline, np.isin(timeline.labels, list(task.event_classes)), thresholds)


def inside_events(timeline: Timeline, events: list[EventSpan]) -> Array:
    """Mark the frames that are usable time inside an event, bridged breaks included."""
    inside = np.zeros(len(timeline.times_s), bool)
    for event in events:
        first = np.searchsorted(timeline.times_s, event.start_s)
        inside[first : np.searchsorted(timeline.times_s, event.last_seen_s, "right")] = True
    return inside & timeline.watched


def could_hold_an_event(timeline: Timeline, thresholds: Thresholds) -> Array:
    """Mark the frames that would be inside events if every usable frame showed one.

    A clear spell that is too short for an event could only ever count as quiet, and would pull
    the rate down.
    """
    return inside_events(timeline, _runs(timeline, timeline.usable, thresholds))


def _runs(timeline: Timeline, showing: Array, thresholds: Thresholds) -> list[EventSpan]:
    seen = np.flatnonzero(showing & timeline.watched)
    times_s, ends_s = timeline.times_s, timeline.ends_s
    breaks_s = times_s[seen[1:]] - ends_s[seen[:-1]]
    runs = np.split(seen, np.flatnonzero(breaks_s > thresholds.bridge_min * 60 + TOLERANCE_S) + 1)
    return [
        EventSpan(
            start_s=float(times_s[run[0]]),
            last_seen_s=float(times_s[run[-1]]),
            end_s=float(ends_s[run[-1]]),
            start_limit=_limit(timeline, run[0], run[0] - 1),
            end_limit=_limit(timeline, run[-1], run[-1] + 1),
        )
        for run in runs
        if len(run) >= MIN_FRAMES
        and ends_s[run[-1]] - times_s[run[0]] >= thresholds.shortest_event_min * 60 - TOLERANCE_S
    ]


def _limit(timeline: Timeline, frame: int, neighbour: int) -> str:
    if not 0 <= neighbour < len(timeline.times_s):
        return "edge"
    earlier, later = sorted((frame, neighbour))
    if timeline.times_s[later] - timeline.ends_s[earlier] > TOLERANCE_S:
        return "gap"
    return "" if timeline.usable[neighbour] else str(timeline.skies[neighbour])
