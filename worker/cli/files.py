"""Walking the paths on a command line, and saying what went wrong."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import IO

from classifier.nights.calendar import to_utc
from classifier.readers import RawFrame, UnreadableFileError, read_frames
from classifier.readers.archives import Allowance, is_archive, members
from classifier.readers.names import STRAY, STRAY_REASON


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


def frames_under(paths: list[Path], report: Report) -> Iterator[tuple[str, RawFrame]]:
    allowance = Allowance()
    for path in paths:
        for file in files_under(path, report):
            name = as_text(file)
            try:
                with file.open("rb") as stream:
                    if is_archive(name, stream):
                        yield from _frames_in_archive(name, stream, allowance, report)
                    else:
                        yield from ((name, frame) for frame in read_frames(name, stream))
            except OSError as error:
                report.problem(name, error.strerror)
            except UnreadableFileError as error:
                report.unreadable(name, error, asked_for=file == path)


def _frames_in_archive(
    name: str, stream: IO[bytes], allowance: Allowance, report: Report
) -> Iterator[tuple[str, RawFrame]]:
    for member in members(name, stream, allowance):
        try:
            if member.stream is None:
                raise UnreadableFileError(member.problem)
            yield from ((member.name, frame) for frame in read_frames(member.name, member.stream))
        except UnreadableFileError as error:
            report.unreadable(member.name, error)


def clock_time(frame: RawFrame, date_order: str | None) -> datetime | None:
    return frame.time or frame.time_by_order.get(date_order or "")


def time_utc(name: str, frame: RawFrame, options: Namespace, report: Report) -> datetime | None:
    """None rather than a guess: a local clock taken for UT would be hours out."""
    time = clock_time(frame, options.date_order)
    if time is None:
        if frame.time_by_order:
            report.note(
                "Some dates can be read in two ways, so their time_utc is blank. Give --date-order."
            )
        return None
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
