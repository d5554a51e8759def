"""Finds dates and times in text. If a date can be read in several ways, each is returned."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any

DATE_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
# A folder that gives the date may hold a calendar day, or a night that runs on past midnight.
CALENDAR_DAY, EVENING = "day", "eve"
FOLDER_DAYS = {
    CALENDAR_DAY: "Each folder holds one calendar day",
    EVENING: "Each folder holds the night that begins on its date",
}
DATE_READINGS = DATE_ORDERS | FOLDER_DAYS
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_YEAR = r"(?P<y>(?:19|20)\d\d)"
_MONTH = rf"(?P<m>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?![a-z])"
_GAP = r"[-_., ]{0,2}"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
# Unambiguous dates come first. In the ambiguous ones, the fields a, b and c are the day, month and
# year in an unknown order.
_DATES = (
    rf"{_YEAR}(?P<mark>[-_. ]?)(?P<m>\d\d)(?P=mark)(?P<d>\d\d)",
    rf"{_YEAR}(?P<mark>[-_.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)(?!\d)",
    rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
    rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
    rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    r"(?P<a>\d\d?)(?P<mark>[-_. ])(?P<b>\d\d?)(?P=mark)(?P<c>(?:19|20)\d\d)",
    r"(?P<a>\d\d)(?P<b>\d\d)(?P<c>(?:19|20)\d\d)",
    rf"{_YEAR}[-_.]?(?P<day_of_year>\d{{3}})(?=[-_ t]\d\d[-_:.]?\d\d[-_:.]?\d\d)",
    rf"(?P<a>\d\d)(?P<mark>[-_.]?)(?P<b>\d\d|{'|'.join(MONTHS)})(?P=mark)(?P<c>\d\d)"
    r"(?=[-_ t]\d\d[-_:.h]?\d\d[-_:.m]?\d\d)",
)
_AM_OR_PM = r"(?<![a-z])[ap](?:\.\s?)?m(?![a-z])\.?|上午|下午|午前|午後|오전|오후"
_AFTERNOON = ("p", "下午", "午後", "오후")
_CLOCK = (
    rf"(?:[-_.,\st]{{0,3}}|\sat\s)(?:(?P<half_before>{_AM_OR_PM})[-_\s]?)?"
    r"(?P<hour>\d\d|(?<!\d)\d(?=[-_:.h]\d\d(?!\d)))(?P<clock_mark>[-_:.h]?)(?P<minute>\d\d)"
    # In `0104_30s` the 30 is an exposure.
    r"(?:(?!(?<=\d{4})[-_]\d+m?s(?![a-z]))(?:[-_:.m]|min)?(?P<second>\d\d|(?<=[:.])\d)"
    r"(?:[.,]?(?P<fraction>(?<=[.,])\d{1,9}|\d{3}))?s?)?(?!\d)"
    rf"(?:[-_.,\s]{{0,2}}(?P<half>{_AM_OR_PM}))?"
    r"(?:(?P<utc>z|[-_.\s]?(?:utc?|gmt))(?![a-z]|[_\s]?[+\u2212]\s?\d|\s?-\s?\d)"
    # -0500 is not read as an offset, because it could be a counter, an exposure or a filter.
    r"|(?P<offset>\+[01]\d(?::?[0-5]\d)?|-[01]\d:[0-5]\d)(?![-_:.]?(?:30|45)(?!\d)|\d))?"
)
# These abbreviations have one meaning and do not look like a station's code. CST and IST are left
# out, because each has three meanings.
ZONES_BY_HOURS = {1: "cet", 2: "cest eet", 3: "eest", 9: "jst", -8: "akdt", -9: "akst"}
HOURS_BY_ZONE = {zone: hours for hours, zones in ZONES_BY_HOURS.items() for zone in zones.split()}
# A zone in words is left outside the stamp's span, so that it still helps to tell cameras apart.
ZONE_IN_WORDS = re.compile(
    rf"[-_\s(]{{0,2}}(?:(?P<abbreviation>{'|'.join(HOURS_BY_ZONE)})(?![a-z]|[-+]\d)"
    r"|(?:utc?|gmt)(?:[_\s]?(?P<east>\+)|\s?[-\u2212])\s?(?P<hours>1[0-4]|0[1-9]|00(?=00|:00)|\d)"
    r"(?:[-_:.]?(?P<minutes>00|30|45))?(?![.,]?\d))"
)
SPELLINGS = [re.compile(rf"(?<!\d){day}{_CLOCK}") for day in _DATES]
BARE_DATES = [re.compile(rf"(?<!\d){day}(?!\d)") for day in _DATES]
# Seconds from 2004 to 2033, perhaps with their thousandths, millionths or billionths.
UNIX_TIME = re.compile(
    r"(?<!\d)(?P<seconds>1[1-9]\d{8})(?:\.?(?P<fraction>(?<=\.)\d{1,9}|(?:\d{3}){1,3}))?(?!\d)"
)


@dataclass(frozen=True)
class Stamp:
    span: tuple[int, int]  # where the stamp starts and ends in the text
    time_by_order: dict[str, datetime]  # only the orders that give a possible date
    by_folder: bool = False  # the span holds only the time of day, and a folder gave the date

    @property
    def time(self) -> datetime | None:
        times = set(self.time_by_order.values())
        return times.pop() if len(times) == 1 else None


def find_stamp(text: str) -> Stamp | None:
    """Find a date and time in lower-case text. The time is naive unless a zone follows it."""
    for place, spelling in enumerate(SPELLINGS):
        if match := spelling.search(text):
            if _has_unread_am_or_pm(match):
                return None
            if times := _readings(match.groupdict() | {"zone": _zone(match)}):
                return Stamp(match.span(), times)
            # An impossible 2024-13-01 must not be read as some other spelling.
            if place == 0 and match["mark"]:
                return None
    if match := UNIX_TIME.search(text):
        microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
        time = datetime.fromtimestamp(int(match["seconds"]), UTC).replace(microsecond=microsecond)
        return Stamp(match.span(), {"ymd": time})
    return None


def find_date(text: str) -> str:
    """Return the first possible date with a whole year in lower-case text, as it is written."""
    midnight = dict.fromkeys(
        ("hour", "minute", "second", "fraction", "half", "half_before", "zone")
    )
    matches = (match for spelling in BARE_DATES for match in spelling.finditer(text))
    return next((match[0] for match in matches if _readings(match.groupdict() | midnight)), "")


def from_unix(seconds: Any) -> datetime | None:
    """Convert Unix seconds to a time. Return None for a missing value or a fill value."""
    try:
        return datetime.fromtimestamp(float(seconds), UTC) if float(seconds) > 0 else None
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def _has_unread_am_or_pm(match: re.Match[str]) -> bool:
    """Return whether an a.m. or p.m. elsewhere in the text would change the time's hour."""
    if match["half"] or match["half_before"]:
        return False
    # Before `20240605_010404`, PM is more likely a station's code.
    text, hour = match.string[0 if match["clock_mark"] else match.end() :], int(match["hour"])
    halves = re.findall(_AM_OR_PM, text)
    return any(0 < hour < 12 if half.startswith(_AFTERNOON) else hour == 12 for half in halves)


def _zone(match: re.Match[str]) -> tzinfo | None:
    if match["utc"]:
        return UTC
    if offset := match["offset"]:
        return datetime.strptime(offset.ljust(5, "0"), "%z").tzinfo
    words = ZONE_IN_WORDS.match(match.string, match.end())
    if words is None:
        return None
    if words["abbreviation"]:
        return timezone(timedelta(hours=HOURS_BY_ZONE[words["abbreviation"]]))
    shift = timedelta(hours=int(words["hours"]), minutes=int(words["minutes"] or 0))
    return timezone(shift if words["east"] else -shift)


def _readings(parts: dict[str, Any]) -> dict[str, datetime]:
    if "a" not in parts:
        orders = {"ymd": parts}
    else:
        fields = parts["a"], parts["b"], parts["c"]
        possible = ["dmy", "mdy"] if len(parts["c"]) == 4 else DATE_ORDERS
        orders = {order: parts | dict(zip(order, fields, strict=True)) for order in possible}
    times = {}
    for order, ordered in orders.items():
        with suppress(ValueError):
            times[order] = _time(_date(ordered), parts)
    return times


def _date(parts: dict[str, Any]) -> date:
    year = datetime.strptime(parts["y"], "%y" if len(parts["y"]) == 2 else "%Y").year
    if "day_of_year" in parts:
        day = date(year, 1, 1) + timedelta(int(parts["day_of_year"]) - 1)
        if day.year != year:
            raise ValueError(parts["day_of_year"])
        return day
    month = MONTHS.index(parts["m"]) + 1 if parts["m"] in MONTHS else int(parts["m"])
    return date(year, month, int(parts["d"]))


def _time(day: date, parts: dict[str, Any]) -> datetime:
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if half := parts["half"] or parts["half_before"]:
        afternoon = half.startswith(_AFTERNOON)
        if hour == 0 if afternoon else hour > 12:
            raise ValueError(half)
        hour = hour % 12 + 12 * afternoon if hour <= 12 else hour
    microsecond = int((parts["fraction"] or "").ljust(6, "0")[:6])
    return datetime(day.year, day.month, day.day, hour, minute, second, microsecond, parts["zone"])
