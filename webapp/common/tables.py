"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import IO, TextIO, TypeAlias

Table: TypeAlias = Iterator[Sequence[object]]  # A table yields its header and then its rows.

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(rows: Iterable[Iterable[object]], stream: TextIO) -> None:
    csv.writer(stream, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def write_csv_file(rows: Iterable[Iterable[object]], file: IO[bytes]) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    write_csv(rows, text)
    text.detach()


def _cell(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return round(value, 6)
        case datetime(tzinfo=None):
            return value.isoformat(timespec="milliseconds")
        case datetime():
            # The fraction is always written, because pandas refuses a column whose times differ in
            # form.
            return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"
        case str() if value.lstrip(" ").startswith(FORMULA_STARTS):
            return f"'{value}"
        case str():
            return value.replace("\r", " ")  # An unquoted carriage return would start a new row.
    return value
