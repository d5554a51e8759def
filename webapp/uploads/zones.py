"""The clock zones that a person can choose, and the one that has a given offset from UT."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

# Only whole hours have zones of their own. These regions stand for the usual half hours.
HALF_HOUR_REGIONS = ("Asia/Kolkata", "Asia/Kabul", "Asia/Yangon", "Australia/Darwin", "Asia/Tehran")


@cache
def zone_choices() -> list[tuple[str, str]]:
    # The Etc zones count west as positive.
    fixed = [
        (f"Etc/GMT{-hours:+d}", f"UT{hours:+d}, all year") for hours in range(-12, 15) if hours
    ]
    regions = sorted(z for z in available_timezones() if "/" in z and not z.startswith("Etc/"))
    return [("", "Choose…"), ("UTC", "UT"), *fixed, *((zone, zone) for zone in regions)]


def ahead_of_ut(zone: str, time: datetime) -> timedelta:
    return time.astimezone(ZoneInfo(zone)).utcoffset() or timedelta()


def zone_with(ahead: timedelta, times: Sequence[datetime], preferred: str = "") -> str:
    """Find a zone that is so far ahead of UT at all these times. Return "" if there is none.

    Unless `preferred` fits, a zone without daylight saving is taken wherever there is one.
    """
    offered = dict(zone_choices())
    fitting = (
        zone
        for zone in (preferred, *HALF_HOUR_REGIONS, *offered)
        if zone and zone in offered and all(ahead_of_ut(zone, time) == ahead for time in times)
    )
    return next(fitting, "")


def offset_name(ahead: timedelta) -> str:
    """Write an offset as UT, UT-3 or UT+5:30."""
    hours, minutes = divmod(round(abs(ahead).total_seconds() / 60), 60)
    sign = "-" if ahead < timedelta() else "+"
    return f"UT{sign}{hours}{f':{minutes:02}' if minutes else ''}" if ahead else "UT"
