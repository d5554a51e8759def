"""One night's values, frame by frame, for its page and its figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from classifier.common.arrays import Array
from classifier.nights.keogram import frame_in_each_column, time_axis_s
from classifier.nights.timeline import Timeline
from classifier.sky.ephemeris import sun_and_moon
from webapp.archive.counting import utc
from webapp.archive.models import Night

HEAVENS_POINTS = 60
# Shown in place of `usable`, for a frame that adds nothing to the usable hours.
TOO_SHORT, SAMPLE = "too short", "sample"
COLUMNS = ("pk", "reel", "confidence", "event_probability", "reviewed", "review__name")


@dataclass(frozen=True)
class NightSeries:
    night: Night
    timeline: Timeline
    ids: tuple[int, ...]
    reel_ids: tuple[int | None, ...]
    confidences: tuple[float, ...]
    event_probabilities: tuple[float, ...]
    reviewed: tuple[bool, ...]
    human_labels: tuple[str | None, ...]  # a person's label

    @classmethod
    def of(cls, night: Night) -> Self | None:
        """None if every counted frame has just been replaced by a better copy."""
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
        timeline, skies = self.timeline, self.timeline.skies
        if self.night.summary.too_short_hours:
            usable_s = self.night.tally.usable_seconds(timeline.times_s, timeline.covered_s)
            skies = np.where(timeline.usable & (usable_s == 0), TOO_SHORT, skies)
        return np.where(timeline.usable & timeline.samples, SAMPLE, skies)

    @property
    def local_offset_s(self) -> float:
        """Local mean solar time, less UT."""
        return self.night.camera.longitude_deg * 240

    def probability_in_each_column(self, width_px: int) -> Array:
        """The model's, of an event. NaN in gaps."""
        frames = frame_in_each_column(self.timeline, width_px)
        return np.where(frames < 0, np.nan, np.array(self.event_probabilities)[frames])

    def altitudes_deg(self) -> tuple[Array, Array, float]:
        """Of the Sun and the Moon at even steps through it, and how much of the Moon is lit."""
        steps_s = np.linspace(*self.span_s, HEAVENS_POINTS).tolist()
        above = [sun_and_moon(utc(time_s), *self.night.camera.place_deg) for time_s in steps_s]
        sun, moon, lit = np.transpose([list(vars(moment).values()) for moment in above])
        return sun, moon, float(lit.mean())
