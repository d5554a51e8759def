"""Walking the paths on a command line, and saying what went wrong."""

import os
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from classifier.nights.calendar import to_utc
from classifier.readers import RawFrame, UnreadableFileError, read_frames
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


def as_text(path: Path) -> str:
    """A name need not be valid UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def files_under(path: Path, report: Report) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    visited, found = set(), False
    walk = os.walk(
        path, onerror=lambda error: report.problem(error.filename, error.strerror), followlinks=True
    )
    for folder, subfolders, names in walk:
        visited.add(Path(folder).resolve())
        # Linked folders are followed, but only once.
        subfolders[:] = sorted(s for s in subfolders if Path(folder, s).resolve() not in visited)
        yield from (Path(folder, name) for name in sorted(names))
        found = found or bool(names)
    if not found:
        report.problem(as_text(path), "there are no files in this folder")


def frames_under(paths: list[Path], report: Report) -> Iterator[tuple[str, RawFrame]]:
    for path in paths:
        for file in files_under(path, report):
            name = as_text(file)
            try:
                with file.open("rb") as stream:
                    yield from ((name, frame) for frame in read_frames(name, stream))
            except OSError as error:
                report.problem(name, error.strerror)
            except UnreadableFileError as error:
                if file != path and STRAY.search(name):
                    report.note(f"{name}: set aside: {STRAY_REASON}")
                else:
                    report.problem(name, error)


def time_utc(name: str, frame: RawFrame, clock_zone: str | None, report: Report) -> datetime | None:
    """None rather than a guess: a local clock taken for UT would be hours out."""
    if frame.time is None:
        return None
    if frame.time.tzinfo is None and not clock_zone:
        report.note(
            "Some times name no zone, so their time_utc is blank. Give --clock-zone, such as UTC."
        )
        return None
    try:
        return to_utc(frame.time, clock_zone or "")
    except ValueError as error:
        report.note(f"{name}: {error}")
        return None
