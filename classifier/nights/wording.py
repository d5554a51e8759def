"""A night's result in words."""

from typing import Protocol

from classifier.nights.statistics import occurrence


class Totals(Protocol):
    """A night's statistics, whether they were just counted or are stored."""

    @property
    def frames(self) -> int: ...
    @property
    def sample_frames(self) -> int: ...
    @property
    def usable_hours(self) -> float: ...
    @property
    def too_short_hours(self) -> float: ...
    @property
    def event_hours(self) -> float: ...
    @property
    def clock_offset_min(self) -> int: ...


def percent(share: float) -> str:
    """Write a share as a percentage. It never rounds to 0% or 100% unless it is exactly that."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def hours(amount: float) -> str:
    return "<0.01 h" if 0 < amount < 0.005 else f"{amount:.2f} h"


def camera_name(instrument: str, filter_name: str) -> str:
    return f"{instrument} {filter_name}{' nm' if filter_name[-1:].isdigit() else ''}".strip()


def clock_doubt(offset_min: int) -> str:
    """Say what the stars show of a clock to whose times they would add these minutes."""
    return (
        f"the stars show that the times are {abs(offset_min) / 60:g} h too "
        f"{'early' if offset_min > 0 else 'late'}, or that the longitude is wrong"
    )


def result_line(summary: Totals) -> str:
    """Say in one line what a night has, and what of it could not be counted."""
    frames = f"{summary.frames} frame{'' if summary.frames == 1 else 's'}"
    if summary.clock_offset_min:
        return f"{frames}, not counted: {clock_doubt(summary.clock_offset_min)}"
    if summary.sample_frames == summary.frames:
        return f"{frames}, samples only: they cover no time, so occurrence is unknown"
    share = occurrence(summary.event_hours, summary.usable_hours)
    rate = "unknown" if share is None else percent(share)
    parts = [f"{frames}, {hours(summary.usable_hours)} usable, occurrence {rate}"]
    if summary.too_short_hours:
        parts.append(f"{hours(summary.too_short_hours)} of clear time is too short to count")
    if summary.sample_frames == 1:
        parts.append("1 frame is a sample, and covers no time")
    elif summary.sample_frames:
        parts.append(f"{summary.sample_frames} frames are samples, and cover no time")
    return "; ".join(parts)
