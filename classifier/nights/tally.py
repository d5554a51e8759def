"""A night's usable time, reduced to the few dozen numbers that a climatology adds up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np
import safetensors.numpy

from classifier.common.arrays import Array
from classifier.nights.calendar import night_start
from classifier.nights.counting import CountedFrames
from classifier.sky.magnetic import magnetic_local_hours
from classifier.tasks import Task

# A tally's columns are all in hours: the usable time, the time inside events, the usable time of
# each class, and then the usable and the event time in each hour of the day, from local noon.
# The last two groups are counted from the end, because the number of classes depends on the task.
USABLE, EVENT = 0, 1
BY_CLASS, USABLE_BY_HOUR, EVENT_BY_HOUR = slice(2, -48), slice(-48, -24), slice(-24, None)
# Stored tallies have room for at least this many classes, whatever their task.
MIN_CLASS_COLUMNS = 6
HOURS_OF_DAY = [(12 + step) % 24 for step in range(24)]


@dataclass(frozen=True)
class Spans:
    """One camera's usable time in a night, as spans of consecutive frames that are alike."""

    starts_s: Array
    ends_s: Array
    classes: Array  # indices into the task's classes
    in_event: Array
    reviewed: Array
    showing: Array  # whether the label is an event class, inside an event or not
    clock: Array  # from `local_clock`; its local hours run on past 24, and it may be empty

    @classmethod
    def of(cls, counted: CountedFrames, reviewed: Array, task: Task, clock: Array) -> Self:
        usable = counted.timeline[counted.countable]
        classes = (usable.labels[:, None] == np.array(task.classes)).argmax(1).astype(np.uint8)
        showing = np.isin(usable.labels, list(task.event_classes))
        marks = [classes, counted.in_event[counted.countable], reviewed[counted.countable], showing]
        begins = np.ones(len(classes), bool)
        begins[1:] = np.any([mark[1:] != mark[:-1] for mark in marks], axis=0)
        begins[1:] |= usable.times_s[1:] - usable.ends_s[:-1] > 1e-3
        ends_s = usable.ends_s[np.roll(begins, -1)]
        return cls(usable.times_s[begins], ends_s, *(mark[begins] for mark in marks), clock=clock)  # type: ignore[misc]

    def index_at(self, times_s: Array) -> Array:
        """Return the index of the span that each moment lies inside, or -1."""
        latest = np.searchsorted(self.starts_s, times_s) - 1
        return np.where(times_s < np.append(self.ends_s, -np.inf)[latest], latest, -1)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in vars(self).items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**safetensors.numpy.load(data))


def local_clock(
    night: date, place_deg: tuple[float, float], magnetic_at_km: float | None = None
) -> Array:
    """Return a night's local time, as a row of Unix times above a row of local hours.

    This is mean solar time, unless `magnetic_at_km` asks for magnetic local time at that height.
    Where magnetic local time is undefined, the rows are empty.
    """
    steps = np.arange(26)  # the last frame may cover an hour past noon
    times = [night_start(night, place_deg[1]) + timedelta(hours=step) for step in steps.tolist()]
    hours = 12.0 + steps
    if magnetic_at_km is not None:
        magnetic = [magnetic_local_hours(time, *place_deg, magnetic_at_km) for time in times]
        if None in magnetic:
            return np.empty((2, 0))
        hours = np.unwrap(np.array(magnetic, float), period=24)
    return np.array([[time.timestamp() for time in times], hours])


def column_count(task: Task) -> int:
    return 2 + max(len(task.classes), MIN_CLASS_COLUMNS) + 2 * len(HOURS_OF_DAY)


def tally(cameras: Sequence[Spans], task: Task) -> Array:
    """Add up a station's cameras in one night. Time that several of them saw counts once.

    The result has two rows: one for all the usable time, and one for its reviewed part.
    """
    return np.stack([_tally(cameras, task, reviewed_only) for reviewed_only in (False, True)])


def read_tallies(stored: Iterable[bytes | memoryview], task: Task) -> Array:
    """Turn the bytes of N tallies into one array of shape (N, 2, columns).

    A tally that was stored before its task gained a class has no hours of that class.
    """
    columns = column_count(task)
    size_bytes = 2 * columns * np.dtype(np.float32).itemsize
    joined = b"".join(one if len(one) == size_bytes else _widened(one, columns) for one in stored)
    return np.frombuffer(joined, np.float32).reshape(-1, 2, columns)


def _widened(stored: bytes | memoryview, columns: int) -> bytes:
    rows = np.frombuffer(stored, np.float32).reshape(2, -1)
    return np.insert(rows, [BY_CLASS.stop] * (columns - rows.shape[1]), 0, axis=1).tobytes()


def _tally(cameras: Sequence[Spans], task: Task, reviewed_only: bool) -> Array:
    times_s, hours = cameras[0].clock
    whole_hours = np.arange(np.ceil(hours[0]), hours[-1]) if len(hours) else hours
    hour_starts_s = np.interp(whole_hours, hours, times_s) if len(hours) else times_s
    edges_s = np.unique(
        np.concatenate([hour_starts_s, *(np.r_[c.starts_s, c.ends_s] for c in cameras)])
    )
    middles_s, lengths = (edges_s[1:] + edges_s[:-1]) / 2, np.diff(edges_s) / 3600
    # Each moment goes to one camera: one that saw an event, or else the first that saw the sky.
    seen, classes = np.zeros((2, len(lengths)), int)  # seen: 1 usable, 2 in an event
    for spans in (spans for spans in cameras if len(spans.starts_s)):
        span = spans.index_at(middles_s)
        # Events are built partly from predictions, so a reviewed frame goes by its own label.
        active = (spans.showing if reviewed_only else spans.in_event)[span]
        sees = ((span >= 0) & (spans.reviewed[span] | (not reviewed_only))) * (1 + active)
        classes = np.where(sees > seen, spans.classes[span], classes)
        seen = np.maximum(seen, sees)
    usable, event = lengths * (seen > 0), lengths * (seen > 1)
    row = np.zeros(column_count(task), np.float32)
    row[USABLE], row[EVENT] = usable.sum(), event.sum()
    row[BY_CLASS] = np.bincount(classes, usable, len(row[BY_CLASS]))
    if len(hours):
        hour = (np.floor(np.interp(middles_s, times_s, hours)).astype(int) - 12) % 24
        row[USABLE_BY_HOUR], row[EVENT_BY_HOUR] = (
            np.bincount(hour, w, 24) for w in (usable, event)
        )
    return row
