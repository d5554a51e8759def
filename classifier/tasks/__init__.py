"""The two things that Nightglow looks for. Code downstream asks a Task, not which task it is."""

from dataclasses import dataclass

import numpy as np

from classifier.common.arrays import Array

# The Moon's glare stays in the picture until it is some way down.
MOON_GONE_BELOW_DEG = -5.0
# Between the classes of a label that is a set, as in "cloudy or moon".
OR = " or "


@dataclass(frozen=True)
class Thresholds:
    """The counting rules that a camera may change."""

    twilight_sun_altitude_deg: float
    moon_lit_fraction: float | None  # a risen Moon brighter than this spoils a frame; None: never
    bridge_min: float
    shortest_event_min: float
    longest_cadence_min: float  # frames further apart than this are samples, and cover no time


@dataclass(frozen=True)
class Task:
    name: str
    subject: str  # what an event is, in a sentence
    classes: tuple[str, ...]
    event_classes: frozenset[str]
    cloud_classes: frozenset[str]  # the labels which say that cloud hides the sky
    moon_classes: frozenset[str]  # the labels which say that moonlight hides it
    thresholds: Thresholds
    layer_height_km: float
    drifts: bool  # its events are depletions, with a drift, a depth and a width
    magnetic_time: bool  # its climatology goes by magnetic local time, not solar

    @property
    def time_name(self) -> str:
        return "magnetic local time" if self.magnetic_time else "local mean solar time"

    def verdict(self, probabilities: Array, moon_altitude_deg: float | None = None) -> "Verdict":
        """A model's output for one frame, less what the Moon's position rules out."""
        # The floor leaves something to share out when a ruled-out class had everything.
        shares = np.maximum(probabilities.astype(np.float64), 1e-30)
        if moon_altitude_deg is not None and moon_altitude_deg < MOON_GONE_BELOW_DEG:
            shares[np.isin(self.classes, list(self.moon_classes))] = 0
        shares /= shares.sum()
        by_class = dict(zip(self.classes, shares.round(4).tolist(), strict=True))
        label = self.classes[int(shares.argmax())]
        return Verdict(label, by_class[label], by_class)


@dataclass(frozen=True)
class Verdict:
    label: str
    confidence: float
    probabilities: dict[str, float]
