"""One night's values, frame by frame, for its page and its figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from classifier.common.arrays import Array
from classifier.nights import time_axis
from classifier.nights.keogram import time_axis_s
from classifier.nights.timeline import Timeline
from webapp.archive.models import Night

COLUMNS = (
    "pk",
    "reel",
    "confidence",
    "event_probability",
    "cloud_cover",
    "reviewed",
    "review__name",
)


@dataclass(frozen=True)
class NightSeries:
    night: Night
    timeline: Timeline
    ids: tuple[int, ...]
    reel_ids: tuple[int | None, ...]
    confidences: tuple[float, ...]
    event_probabilities: tuple[float, ...]
    cloud_covers: tuple[float | None, ...]
    reviewed: tuple[bool, ...]
    human_labels: tuple[str | None, ...]  # a person's label

    @classmethod
    def of(cls, night: Night) -> Self | None:
        """Load the night. Return None if all its frames have just been moved or replaced."""
        rows = night.counted_frames().values_list("time", "covered_s", "label", "sky", *COLUMNS)
        if not rows:
            return None
        times, *columns = zip(*rows, strict=True)
        times_s = [time.timestamp() for time in times]
        return cls(night, Timeline(*map(np.array, (times_s, *columns[:3]))), *columns[3:])

    @property
    def span_s(self) -> tuple[float, float]:
        return time_axis_s(self.timeline)

    @cached_property
    def shown_skies(self) -> Array:
        """Each frame's sky state, or the reason why its clear sky does not count."""
        timeline = self.timeline
        countable = timeline.usable
        if self.night.summary.too_short_hours:
            countable = self.night.tally.usable_seconds(timeline.times_s, timeline.covered_s) > 0
        return time_axis.shown_skies(timeline, countable, bool(self.night.summary.clock_offset_min))
