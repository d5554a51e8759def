"""CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TextIO

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(rows: Iterable[Iterable[object]], stream: TextIO) -> None:
    csv.writer(stream, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return round(value, 6)
        case datetime(tzinfo=None):
            return value.isoformat(timespec="milliseconds")
        case datetime():
            # Always with a fraction: pandas refuses a column whose times differ in form.
            return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"
        case str() if value.lstrip(" ").startswith(FORMULA_STARTS):
            return f"'{value}"
    return value
