"""The counting rules, applied to one camera's labelled frames."""

from dataclasses import dataclass

from classifier.common.arrays import Array
from classifier.nights.coverage import covered_seconds
from classifier.nights.events import EventSpan, could_hold_an_event, find_events, inside_events
from classifier.nights.timeline import Timeline
from classifier.tasks import Task, Thresholds


@dataclass(frozen=True)
class CountedFrames:
    timeline: Timeline
    events: list[EventSpan]  # they may reach beyond the timeline, into the nights beside it
    countable: Array  # the frames whose time makes up the usable hours

    @property
    def in_event(self) -> Array:
        return inside_events(self.timeline, self.events)

    def __getitem__(self, frames: slice) -> "CountedFrames":
        """Take one night out of frames that were counted together across noon."""
        return CountedFrames(self.timeline[frames], self.events, self.countable[frames])


def count_frames(
    times_s: Array,
    labels: Array,
    skies: Array,
    task: Task,
    thresholds: Thresholds,
    times_trusted: bool = True,
) -> CountedFrames:
    """Find each frame's cover, the events and the usable time. The frames are in time order."""
    covered_s = covered_seconds(times_s, thresholds.longest_cadence_min * 60) * times_trusted
    timeline = Timeline(times_s, covered_s, labels, skies)
    events = find_events(timeline, task, thresholds)
    return CountedFrames(timeline, events, could_hold_an_event(timeline, thresholds))
