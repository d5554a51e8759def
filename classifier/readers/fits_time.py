"""Reads the time in a FITS header, and judges how well its zone is known."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from typing import Any

from classifier.readers.names import NameFacts

DATE_KEYS = ("DATE-OBS", "DATE_OBS", "DATE-BEG", "OBSDATE")  # DATE is when the file was written
UT_CLOCK_KEYS = ("UTSTART", "UT-START", "UTC", "UT")
CLOCK_KEYS = ("OBSSTART", "TIME-OBS", "TIME_OBS", *UT_CLOCK_KEYS, "TIME")
# Some programs fill these with only the day, so they count only where nothing else gives a time.
DAY_COUNT_KEYS = ("MJD-BEG", "MJD_OBS", "MJD", "JD-OBS", "JD_OBS", "JD_UTC", "JD")
JD_AT_MJD_ZERO = 2_400_000.5
# The standard's form until 1999. It has no later years, and `10/03/24` may be another order.
OLD_DATE = re.compile(r"^(\d\d)/(\d\d)/([5-9]\d)(?!\d)")
MJD_ZERO = datetime(1858, 11, 17)
UT_SCALES = ("UTC", "UT", "UT1", "GMT")
AHEAD_OF_TAI_S = {"TAI": 0, "IAT": 0, "GPS": -19} | dict.fromkeys(("TT", "TDT", "TDB"), 32.184)
# indi-allsky writes local time for cameras that deliver JPEG, PNG or DNG, and UT for the others.
INDI_ALLSKY_WORDS = {"indi-allsky", "libcamera", "jpg", "jpeg", "png"}
# Two clocks in one file may have been read at the two ends of an exposure.
SLACK_S = 300
QUARTER_HOUR_S, HOUR_S, DAY_S = 900, 3600, 86_400

Header = Mapping[str, Any]


class Zone(Enum):
    """The time zone of a file's times, where its header does not state one."""

    UT = auto()
    PRESUMED_UT = auto()  # only because the FITS standard says so
    UNKNOWN = auto()


def time_in(header: Header) -> datetime | None:
    """Return the exposure's start. It is naive unless the header states its zone."""
    written, from_mjd = _written_time(header, CLOCK_KEYS), _mjd_time(header)
    counted = (_mjd_time(header, k) for k in DAY_COUNT_KEYS if isinstance(header.get(k), float))
    time = written or from_mjd or next(filter(None, counted), None)
    if time is None or time.tzinfo:
        return time
    scale = _scale(header)
    if scale in AHEAD_OF_TAI_S:
        return _from_atomic_time(time, AHEAD_OF_TAI_S[scale])
    if scale:
        return time.replace(tzinfo=UTC) if scale in UT_SCALES else time
    on_ut = not written or any(_same_clock(time, other) for other in _ut_clocks(header, time))
    return time.replace(tzinfo=UTC) if on_ut else time


def without_bare_days(header: Header) -> dict[str, Any]:
    """Leave out the counts of days that hold no time of day, which a file's name may then give."""
    return {
        key: value
        for key, value in header.items()
        if not (key in DAY_COUNT_KEYS and isinstance(value, float) and value % 0.5 == 0)
    }


def zone_of(header: Header, name: NameFacts, from_a_network: bool) -> Zone:
    """Judge a file's zone from its first picture's header and from its name."""
    time = time_in(header)
    if time is None:
        return Zone.UT if from_a_network else Zone.PRESUMED_UT
    if time.tzinfo:
        return Zone.UNKNOWN if time.utcoffset() else Zone.UT
    if _scale(header) or any(
        _differ_by_a_time_zone(time, other) for other in _ut_clocks(header, time)
    ):
        return Zone.UNKNOWN
    if from_a_network:
        return Zone.UT
    if name.time and name.time.tzinfo:
        in_ut = name.time.astimezone(UTC).replace(tzinfo=None)
        return Zone.UNKNOWN if _differ_by_a_time_zone(time, in_ut) else Zone.UT
    if name.time and _differ_by_a_time_zone(
        time, name.time
    ):  # the name is local, so the header is not
        return Zone.UT
    writers = {str(header.get(key, "")).strip().lower() for key in ("INSTRUME", "TELESCOP")}
    return Zone.UNKNOWN if writers & INDI_ALLSKY_WORDS else Zone.PRESUMED_UT


def _scale(header: Header) -> str:
    return str(header.get("TIMESYS", "")).strip().upper()


def _written_time(header: Header, clock_keys: tuple[str, ...]) -> datetime | None:
    day = next((str(header[key]).strip() for key in DATE_KEYS if header.get(key)), "")
    day = OLD_DATE.sub(r"19\3-\2-\1", day)
    clocks = (str(header.get(key, "")).strip() for key in clock_keys)
    clock = next((text for text in clocks if re.match(r"\d\d?:\d\d", text)), "")
    stamp = day if ":" in day else f"{day}T{'0' * (clock[1:2] == ':')}{clock}"
    try:
        return datetime.fromisoformat(re.sub(r"\s*(UTC?|GMT)$", "Z", stamp.replace("/", "-")))
    except ValueError:
        return None


def _mjd_time(header: Header, key: str = "MJD-OBS") -> datetime | None:
    try:
        days = float(header[key]) - (JD_AT_MJD_ZERO if key.startswith("JD") else 0)
        return MJD_ZERO + timedelta(milliseconds=round(days * DAY_S * 1000))
    except (KeyError, ValueError, OverflowError):
        return None


def _ut_clocks(header: Header, near: datetime) -> list[datetime]:
    """Return, as naive times, the values of the keywords that are in UT by definition."""
    same_day = {**header, DATE_KEYS[0]: near.date().isoformat()}
    clock = _written_time(same_day, UT_CLOCK_KEYS)
    if clock:  # it has no date of its own, so it is put on the nearest day
        clock = clock.replace(tzinfo=None)
        clock += timedelta(round((near - clock).total_seconds() / DAY_S))
    return [time for time in (clock, _mjd_time(header)) if time]


def _from_atomic_time(time: datetime, ahead_of_tai_s: float) -> datetime:
    import erfa  # astropy's own conversion may try to download a table of leap seconds

    leap_s, _ = erfa.ufunc.dat(time.year, time.month, time.day, 0.0)
    return (time - timedelta(seconds=ahead_of_tai_s + float(leap_s))).replace(tzinfo=UTC)


def _same_clock(one: datetime, other: datetime) -> bool:
    return abs((one - other).total_seconds()) <= SLACK_S


def _differ_by_a_time_zone(one: datetime, other: datetime) -> bool:
    apart_s = abs((one - other).total_seconds())
    offset_s = round(apart_s / QUARTER_HOUR_S) * QUARTER_HOUR_S
    return HOUR_S <= offset_s <= 14 * HOUR_S and abs(apart_s - offset_s) <= SLACK_S
