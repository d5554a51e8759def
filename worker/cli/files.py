"""Walking the paths on a command line, and saying what went wrong."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import IO

from classifier.nights.calendar import to_utc
from classifier.readers import RawFrame, UnreadableFileError, read_frames
from classifier.readers.archives import Allowance, Member, is_archive, members
from classifier.readers.counters import Counters, is_a_networks
from classifier.readers.names import STRAY, STRAY_REASON, NameFacts, parse_name

Read = Callable[[str, IO[bytes]], Iterator[RawFrame]]


class Report:
    """Messages go to standard error, once each. Any problem makes the exit status 1."""

    def __init__(self) -> None:
        self.status = 0
        self._said: set[str] = set()

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            # A file's name must not be able to steer the terminal.
            print("".join(c if c.isprintable() else "?" for c in message), file=sys.stderr)

    def problem(self, subject: object, reason: object) -> None:
        self.note(f"{subject}: {reason}")
        self.status = 1

    def unreadable(self, name: str, reason: object, asked_for: bool = False) -> None:
        if STRAY.search(name) and not asked_for:
            self.note(f"{name}: set aside: {STRAY_REASON}")
        else:
            self.problem(name, reason)


def as_text(path: Path) -> str:
    """A name need not be valid UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def files_under(path: Path, report: Report, may_be_empty: bool = False) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    visited, found = set(), may_be_empty
    walk = os.walk(
        path, onerror=lambda error: report.problem(error.filename, error.strerror), followlinks=True
    )
    for folder, subfolders, names in walk:
        visited.add(Path(folder).resolve())
        # Linked folders are followed, but only once.
        subfolders[:] = sorted(s for s in subfolders if Path(folder, s).resolve() not in visited)
        # Reading a pipe would never end.
        yield from (file for name in sorted(names) if not (file := Path(folder, name)).is_fifo())
        found = found or bool(names)
    if not found:
        report.problem(as_text(path), "there are no files in this folder")


def frames_under(options: Namespace, report: Report) -> Iterator[tuple[str, RawFrame]]:
    """Yield the frames under `options.paths`, then say which options had no effect on them."""
    # Listing an archive means unpacking it, so that waits until some name needs it.
    counters = cache(lambda: Counters(_names_under(options.paths, report)))

    def read(name: str, stream: IO[bytes]) -> Iterator[RawFrame]:
        plain = name if is_a_networks(name) else counters().without(name)
        lost_its_time = plain != name and _is_dated(parse_name(name))
        for frame in read_frames(plain, stream):
            if lost_its_time and not _is_dated(frame):
                report.note(
                    "In some names the digits after the date may count files rather than give "
                    "the time, so their time_utc is blank."
                )
            yield frame

    used_zone = used_order = False
    for name, frame in _frames_in_files(options.paths, read, report):
        time = clock_time(frame, options.date_order)
        used_zone |= bool(time and (frame.zone_presumed or not time.tzinfo))
        used_order |= bool(frame.time_by_order)
        yield name, frame
    if options.clock_zone and not used_zone:
        report.note("--clock-zone was not used: each frame states its own zone, or has no time.")
    if options.date_order and not used_order:
        report.note("--date-order was not used: no frame has a date that can be read in two ways.")


def _is_dated(found: NameFacts | RawFrame) -> bool:
    return bool(found.time or found.time_by_order)


def _names_under(paths: list[Path], report: Report) -> Iterator[str]:
    """Files that cannot be opened are passed over here, and named when they are read."""
    allowance = Allowance()
    for file in (file for path in paths for file in files_under(path, report)):
        name = as_text(file)
        yield name
        with suppress(OSError, UnreadableFileError), file.open("rb") as stream:
            if is_archive(name, stream):
                yield from (member.name for member in members(name, stream, allowance))


def _frames_in_files(
    paths: list[Path], read: Read, report: Report
) -> Iterator[tuple[str, RawFrame]]:
    allowance = Allowance()
    for path in paths:
        for file in files_under(path, report):
            name = as_text(file)
            try:
                with file.open("rb") as stream:
                    if is_archive(name, stream):
                        yield from _frames_in(members(name, stream, allowance), read, report)
                    else:
                        yield from ((name, frame) for frame in read(name, stream))
            except OSError as error:
                report.problem(name, error.strerror)
            except UnreadableFileError as error:
                report.unreadable(name, error, asked_for=file == path)


def _frames_in(
    archive: Iterator[Member], read: Read, report: Report
) -> Iterator[tuple[str, RawFrame]]:
    for member in archive:
        try:
            if member.stream is None:
                raise UnreadableFileError(member.problem)
            yield from ((member.name, frame) for frame in read(member.name, member.stream))
        except UnreadableFileError as error:
            report.unreadable(member.name, error)


def clock_time(frame: RawFrame, date_order: str | None) -> datetime | None:
    return frame.time or frame.time_by_order.get(date_order or "")


def time_utc(name: str, frame: RawFrame, options: Namespace, report: Report) -> datetime | None:
    """None rather than a guess: a local clock taken for UT would be hours out."""
    time = clock_time(frame, options.date_order)
    if time is None:
        if frame.time_by_order and options.date_order:
            report.note(f"{name}: its date is impossible in the order {options.date_order}")
        elif frame.time_by_order:
            report.note(
                "Some dates can be read in two ways, so their time_utc is blank. Give --date-order."
            )
        return None
    if frame.zone_presumed and options.clock_zone:
        time = time.replace(tzinfo=None)
    if time.tzinfo is None and not options.clock_zone:
        report.note(
            "Some times name no zone, so their time_utc is blank. Give --clock-zone, such as UTC."
        )
        return None
    try:
        return to_utc(time, options.clock_zone or "")
    except (ValueError, OverflowError) as error:
        report.note(f"{name}: {error}")
        return None
