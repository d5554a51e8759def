"""The strips, lines and ticks that the night page draws along its time axis."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

import numpy as np

from classifier.common.arrays import Array
from classifier.nights.keogram import frame_in_each_column, time_axis_s
from classifier.nights.timeline import Timeline

TICK_STEPS_S = (1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 14400)
MAX_TICKS = 7
OCCURRENCE_LEVELS = 4


@dataclass(frozen=True)
class Segment:
    """Neighbouring columns of the keogram that have the same value."""

    value: str
    x_px: int
    width_px: int


def segments(values: Array, timeline: Timeline) -> list[Segment]:
    """Group the keogram's columns into segments of one value. Gaps in the data get none."""
    frames = frame_in_each_column(timeline)
    found, x_px = [], 0
    for value, columns in groupby(np.where(frames < 0, "", values[frames]).tolist()):
        width_px = len(list(columns))
        if value:
            found.append(Segment(value, x_px, width_px))
        x_px += width_px
    return found


def bars(shares: Array) -> str:
    """Return an SVG path with a bar for each share. A bar is 1 wide and up to 100 high."""
    heights = np.rint(100 * np.nan_to_num(shares)).astype(int).tolist()
    return "M0 100" + "".join(f"V{100 - height}h1" for height in heights) + "V100z"


def altitude_line(altitudes_deg: Array) -> str:
    """Return the points of an SVG line, 100 wide. The horizon is at y = 0, and up is negative."""
    places = np.linspace(0, 100, len(altitudes_deg))
    return " ".join(f"{x:.1f},{-y:.1f}" for x, y in zip(places, altitudes_deg, strict=True))


def ticks(start_s: float, end_s: float, offset_s: float = 0) -> list[tuple[float, str]]:
    """Choose round times to mark on an axis, and return each one's place in percent and its text.

    The times are shown on a clock that is `offset_s` ahead of UT.
    """
    start_s, end_s = start_s + offset_s, end_s + offset_s
    span_s = end_s - start_s
    step_s = next((step for step in TICK_STEPS_S if span_s / step <= MAX_TICKS), TICK_STEPS_S[-1])
    pattern = "%H:%M:%S" if step_s < 60 else "%H:%M"
    margin_s = 0.04 * span_s  # A label at the very end would stick out of the page.
    first_s = np.ceil((start_s + margin_s) / step_s) * step_s
    return [
        (round(100 * (s - start_s) / span_s, 3), datetime.fromtimestamp(s, UTC).strftime(pattern))
        for s in np.arange(first_s, end_s - margin_s, step_s).tolist()
    ]


def drift_chart(series: list[tuple[float, float]], timeline: Timeline) -> dict[str, object] | None:
    """Place drift speeds on a chart, in percent of its width and height.

    The speed axis includes zero and ends at multiples of 50 m/s. Return None if no measurement lies
    within the night.
    """
    start_s, end_s = time_axis_s(timeline)
    series = [(time_s, speed) for time_s, speed in series if start_s <= time_s <= end_s]
    if not series:
        return None
    speeds = [0, *(speed for _, speed in series)]
    low, high = 50 * int(min(speeds) // 50), 50 * int(max(speeds) // 50 + 1)

    def y_percent(speed: float) -> float:
        return round(100 * (high - speed) / (high - low), 2)

    return {
        "levels": [(y_percent(speed), speed) for speed in sorted({low, 0, high})],
        "points": [
            (round(100 * (s - start_s) / (end_s - start_s), 2), y_percent(speed), speed)
            for s, speed in series
        ],
    }


def occurrence_level(occurrence: float) -> str:
    """Return the CSS class that shades an occurrence above zero, from `level-1` to `level-4`."""
    return f"level-{min(OCCURRENCE_LEVELS, int(occurrence * OCCURRENCE_LEVELS) + 1)}"
