"""Scanning the paths on a command line, and saying what went wrong."""

import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from classifier.pipeline.answers import Answers, unused_answers
from classifier.pipeline.local_files import FoundFile, unpacked_files
from classifier.pipeline.scan import ScannedFile, scan
from classifier.readers import RawFrame

BLANK_FOR_WANT_OF = {
    "date_order": "Some dates can be read in two ways, so their time_utc is blank. "
    "Give --date-order.",
    "folder_day": "Some folders hold both a morning and an evening, so the mornings' time_utc is "
    "blank. Give --date-order eve if each holds the night that begins on its date, or "
    "--date-order day if each holds a calendar day.",
    "clock_zone": "Some times name no zone, so their time_utc is blank. "
    "Give --clock-zone, such as UTC.",
}
NO_MOON_RULE = (
    "Some frames have no known time or place, so the Moon's position cannot rule out their `moon` "
    "label as it does in an archive. Give --latitude, --longitude and --clock-zone."
)
DOUBTFUL_NAMES = (
    "In some names the digits after the date may count files rather than give the time, "
    "so their time_utc is blank. If they are the time, give --names-tell-time."
)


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

    def unused(self, option: str, why: str) -> None:
        self.note(f"--{option.replace('_', '-')} was not used: {why}.")


def answers_in(options: Namespace) -> Answers:
    names = {field.name for field in fields(Answers)}
    return Answers(**{name: value for name, value in vars(options).items() if name in names})


@contextmanager
def scanned_files(
    options: Namespace,
    report: Report,
    on_frame: Callable[[FoundFile, RawFrame], None] | None = None,
) -> Iterator[list[ScannedFile]]:
    """Scan `options.paths`, and say why any time is blank and which options had no effect."""
    answers = answers_in(options)
    with tempfile.TemporaryDirectory() as scratch:
        found = unpacked_files(options.paths, Path(scratch), report)
        files = scan(found, answers, report, on_frame)
        for file in files:
            for sentence in _why_blank(file):
                report.note(sentence)
        for option, why in unused_answers(answers, [file.contents.clues for file in files]):
            report.unused(option, why)
        yield files


def _why_blank(file: ScannedFile) -> Iterator[str]:
    if file.contents.doubtful_name and file.missing_answer:
        yield DOUBTFUL_NAMES
    elif file.missing_answer in BLANK_FOR_WANT_OF:
        yield BLANK_FOR_WANT_OF[file.missing_answer]
    elif file.contents.time_by_order and not file.frames[0].clock_time:
        order = file.dating.date_order
        yield f"{file.found.shown_name}: its date is impossible in the order {order}"
    else:
        undated = (frame for frame in file.frames if frame.clock_time and not frame.time_utc)
        yield from (f"{file.found.shown_name}: {frame.why_undated}" for frame in undated)
