"""Dating a file's frames, from the file itself and from what a person has said of its clock."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from classifier.nights.calendar import to_utc
from classifier.pipeline.contents import Contents
from classifier.readers.dates import EVENING
from classifier.readers.name_words import without_copy_marks

PLAUSIBLE_YEARS = range(1950, 2100)


class Clock(NamedTuple):
    zone: str = ""  # empty while nobody has said
    overrules: bool = False  # it also holds for times that state a zone of their own


@dataclass(frozen=True)
class Dating:
    """What a person has said about the times of one file."""

    clock_at: Callable[[datetime], Clock]  # a camera's clock may change from night to night
    date_order: str = ""
    start: datetime | None = None  # of a file without a time, on the camera's clock
    cadence_s: float | None = None
    insists_on_zone: bool = False  # a time that is only presumed to be UT then needs a zone too
    insists_on_order: bool = False  # a morning that its folder dates then needs an answer too

    def clock_times(self, contents: Contents) -> list[datetime | None]:
        """Return each frame's time as far as it is known. One without a zone is on the clock."""
        times, clues = [frame.time for frame in contents.frames], contents.clues
        if clues.needs_order:
            times[0] = contents.time_by_order.get(self.date_order)
        elif clues.morning_by_folder and self.date_order == EVENING and times[0]:
            times[0] += timedelta(days=1)
        start = self.start or times[0]
        if clues.needs_cadence and start and self.cadence_s is not None:
            times = [start + timedelta(seconds=self.cadence_s * i) for i in range(len(times))]
        if clues.zone_presumed:
            times = [time and self._on_named_clock(time) for time in times]
        return times

    def missing_answer(self, contents: Contents) -> str:
        """Name the first answer that the file needs and lacks. Return "" if it needs none."""
        clues = contents.clues
        needs_order = clues.needs_order or (clues.morning_by_folder and self.insists_on_order)
        if needs_order and not self.date_order:
            return "folder_day" if clues.morning_by_folder else "date_order"
        if clues.needs_start and self.start is None:
            return "start_time"
        if clues.needs_cadence and self.cadence_s is None:
            return "cadence"
        local = local_times(self.clock_times(contents))
        return "" if all(self.clock_at(time).zone for time in local) else "clock_zone"

    def in_utc(self, time: datetime | None) -> datetime:
        """Convert one of `clock_times`. Raise ValueError, with a reason for the file's owner."""
        if time is None:
            raise ValueError("it has no time that could be read")
        if time.year not in PLAUSIBLE_YEARS:
            raise ValueError(f"it is dated {time.date()}, so the camera's clock was wrong")
        clock = self.clock_at(time)
        if not (time.tzinfo or clock.zone):
            raise ValueError("its time names no zone")
        return to_utc(time.replace(tzinfo=None) if clock.overrules else time, clock.zone)

    def _on_named_clock(self, time: datetime) -> datetime:
        """A time that is UT only by convention gives way to a clock that a person has named."""
        named = self.insists_on_zone or (time.year in PLAUSIBLE_YEARS and self.clock_at(time).zone)
        return time.replace(tzinfo=None) if named else time


def local_times(times: Sequence[datetime | None]) -> list[datetime]:
    """Return the believable times that need a zone."""
    return [time for time in times if time and not time.tzinfo and time.year in PLAUSIBLE_YEARS]


def series_starts(
    files: Sequence[tuple[str, int]], start: datetime, cadence_s: float
) -> list[datetime]:
    """Return the start of each file without a time, given their names and numbers of frames.

    The files follow one another as a person would order them, 9 before 10. A missing number
    leaves a gap, and a copy starts when its original does.
    """
    originals = ["/".join(map(without_copy_marks, name.split("/"))) for name, _ in files]
    frames = dict(sorted(zip(originals, (count for _, count in files), strict=True)))
    starts = dict(zip(frames, _starts(list(frames.items()), start, cadence_s), strict=True))
    return [starts[name] for name in originals]


def _starts(files: Sequence[tuple[str, int]], start: datetime, cadence_s: float) -> list[datetime]:

    def padded_name(place: int) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(20), files[place][0].lower())

    order, starts = sorted(range(len(files)), key=padded_name), {}
    for place, step in zip(order, _steps([files[place][0] for place in order]), strict=True):
        starts[place] = start
        start += timedelta(seconds=cadence_s) * files[place][1] * step
    return [starts[place] for place in range(len(files))]


def _steps(names: list[str]) -> list[int]:
    """Return the step from each name's counter to the next, or all 1 if they do not count up."""
    parts = [re.fullmatch(r"(.*?)(\d{1,9})(\D*(?:\.\w+)?)", name) for name in names]
    numbers = [int(part[2]) for part in parts if part]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    alike = len({part and (part[1], part[3]) for part in parts}) == 1
    return [*steps, 1] if alike and 1 in steps and min(steps) > 0 else [1] * len(names)
