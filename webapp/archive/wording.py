"""A night's result in words."""

from webapp.archive.models import NightSummary
from webapp.archive.templatetags.units import hours, percent


def result_line(summary: NightSummary) -> str:
    """Say in one line what a night has, and what of it could not be counted."""
    frames = f"{summary.frames} frame{'' if summary.frames == 1 else 's'}"
    if summary.only_samples:
        return f"{frames}, samples only: they cover no time, so occurrence is unknown"
    occurrence = "unknown" if summary.occurrence is None else percent(summary.occurrence)
    parts = [f"{frames}, {hours(summary.usable_hours)} usable, occurrence {occurrence}"]
    if summary.too_short_hours:
        parts.append(f"{hours(summary.too_short_hours)} of clear time is too short to count")
    if summary.sample_frames == 1:
        parts.append("1 frame is a sample, and covers no time")
    elif summary.sample_frames:
        parts.append(f"{summary.sample_frames} frames are samples, and cover no time")
    return "; ".join(parts)
