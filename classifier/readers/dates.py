"""Times in ordinary spellings. Where a date can be read in two ways, both are given."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

DATE_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_YEAR = r"(?P<y>(?:19|20)\d\d)"
_MONTH = rf"(?P<m>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?![a-z])"
_GAP = r"[-_., ]{0,2}"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
# Dates that nobody reads in two ways, and then those with fields a, b and c in some order.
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
_CLOCK = (
    r"(?:[-_., t]{0,3}| at )(?P<hour>\d\d|(?<!\d)\d(?=[-_:.h]\d\d(?!\d)))[-_:.h]?(?P<minute>\d\d)"
    r"(?:[-_:.m]?(?P<second>\d\d)(?:\.?(?P<fraction>(?<=\.)\d{1,6}|\d{3}))?s?)?(?!\d)"
    r"(?:[-_\s]?(?P<half>[ap])m(?![a-z]))?"
    # Not -0500, which could as well be a counter.
    r"(?:(?P<utc>z|[-_ ]?(?:utc?|gmt))(?![a-z]|[-+]\d)"
    r"|(?P<offset>\+[01]\d:?[0-5]\d|-[01]\d:[0-5]\d)(?!\d))?"
)
SPELLINGS = [re.compile(rf"(?<!\d){day}{_CLOCK}") for day in _DATES]


@dataclass(frozen=True)
class Stamp:
    span: tuple[int, int]  # in the text
    time_by_order: dict[str, datetime]  # only the orders that give a possible date

    @property
    def time(self) -> datetime | None:
        times = set(self.time_by_order.values())
        return times.pop() if len(times) == 1 else None


def find_stamp(text: str) -> Stamp | None:
    """`text` is in lower case. A time is naive unless a zone follows it."""
    for place, spelling in enumerate(SPELLINGS):
        if match := spelling.search(text):
            if times := _readings(match.groupdict()):
                return Stamp(match.span(), times)
            # An impossible 2024-13-01 must not be bent into some other spelling.
            if place == 0 and match["mark"]:
                break
    return None


def from_unix(seconds: Any) -> datetime | None:
    """None for a missing or fill value."""
    try:
        return datetime.fromtimestamp(float(seconds), UTC) if float(seconds) > 0 else None
    except (TypeError, ValueError, OverflowError, OSError):
        return None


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
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    microsecond = int((parts["fraction"] or "").ljust(6, "0"))
    offset = "Z" if parts["utc"] else parts["offset"]
    zone = datetime.strptime(offset, "%z").tzinfo if offset else None
    return datetime(day.year, day.month, day.day, hour, minute, second, microsecond, zone)
