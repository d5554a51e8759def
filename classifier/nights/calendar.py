"""Clocks and nights."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo


class AmbiguousTimeError(ValueError):
    """A local time in the hour that a clock change repeats or skips."""


def night_of(time_utc: datetime, longitude_deg: float) -> date:
    """A night runs from local mean solar noon to noon, and is named for its evening."""
    return (time_utc.astimezone(UTC) + timedelta(hours=longitude_deg / 15 - 12)).date()


def night_start(night: date, longitude_deg: float) -> datetime:
    return datetime.combine(night, time(12), UTC) - timedelta(hours=longitude_deg / 15)


def to_utc(clock_time: datetime, clock_zone: str, strict: bool = True) -> datetime:
    """If `strict`, raises AmbiguousTimeError for the hour that a clock change repeats or skips."""
    if clock_time.tzinfo is None:
        clock_time = clock_time.replace(tzinfo=ZoneInfo(clock_zone))
        if strict and clock_time.utcoffset() != clock_time.replace(fold=1).utcoffset():
            raise AmbiguousTimeError(
                f"{clock_time:%Y-%m-%d %H:%M} falls in the hour that the clock change in "
                f"{clock_zone} repeats or skips, so its UT is ambiguous"
            )
    return clock_time.astimezone(UTC)
