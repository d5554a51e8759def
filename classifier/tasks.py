"""The two things that Nightglow looks for. Code downstream asks a Task, not which task it is."""

from dataclasses import dataclass

import numpy as np

from classifier.arrays import Array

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
            shares[np.array(self.classes) == "moon"] = 0
        shares /= shares.sum()
        by_class = dict(zip(self.classes, shares.round(4).tolist(), strict=True))
        label = self.classes[int(shares.argmax())]
        return Verdict(label, by_class[label], by_class)


@dataclass(frozen=True)
class Verdict:
    label: str
    confidence: float
    probabilities: dict[str, float]


BUBBLES = Task(
    name="bubbles",
    subject="plasma bubbles",
    classes=("event", "empty", "cloudy"),
    event_classes=frozenset({"event"}),
    thresholds=Thresholds(
        twilight_sun_altitude_deg=-18.0,
        moon_lit_fraction=0.25,
        bridge_min=15.0,
        shortest_event_min=10.0,
        longest_cadence_min=30.0,
    ),
    layer_height_km=250.0,
    drifts=True,
    magnetic_time=False,
)
AURORA = Task(
    name="aurora",
    subject="aurora",
    classes=("arc", "diffuse", "discrete", "cloudy", "moon", "no-aurora"),
    event_classes=frozenset({"arc", "diffuse", "discrete"}),
    thresholds=Thresholds(
        twilight_sun_altitude_deg=-12.0,
        moon_lit_fraction=None,
        bridge_min=3.0,
        shortest_event_min=1.0,
        longest_cadence_min=10.0,
    ),
    layer_height_km=110.0,
    drifts=False,
    magnetic_time=True,
)
TASKS = {task.name: task for task in (BUBBLES, AURORA)}
CLASSES = list(dict.fromkeys(name for task in TASKS.values() for name in task.classes))

BUBBLE_FILTER = "630.0"
BUBBLES_WITHIN_DEG = 35.0
AURORA_BEYOND_DEG = 50.0


def tasks_for(filter_name: str, latitude_deg: float) -> list[Task | None]:
    """What such a camera may be for. None is "keep, do not classify"; with several, ask."""
    if abs(latitude_deg) > AURORA_BEYOND_DEG:
        return [AURORA]
    if abs(latitude_deg) <= BUBBLES_WITHIN_DEG:
        return [BUBBLES if filter_name == BUBBLE_FILTER else None]
    return [BUBBLES, AURORA, None] if filter_name == BUBBLE_FILTER else [AURORA, None]
