"""Telling when two frames are one exposure, perhaps in two formats, and which of them counts."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Generic, Protocol, TypeVar

# A CDF rounds the time in a PGM. No imager takes frames this close together.
SAME_TIME_WITHIN = timedelta(milliseconds=20)


class Source(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def whole(self) -> bool: ...


class DatedFrame(Protocol):
    @property
    def source(self) -> Source: ...
    @property
    def time(self) -> datetime: ...
    @property
    def height_px(self) -> int: ...
    @property
    def width_px(self) -> int: ...
    @property
    def bits(self) -> int: ...


Held = TypeVar("Held", bound=DatedFrame)


class FramesByTime(Generic[Held]):
    """One camera's frames, in which the copy of a new frame is quickly found."""

    def __init__(self) -> None:
        self.by_second: dict[int, list[Held]] = defaultdict(list)

    def copy_of(self, frame: Held) -> Held | None:
        second = int(frame.time.timestamp())
        near = (held for step in (0, -1, 1) for held in self.by_second.get(second + step, []))
        return next((held for held in near if _coincide(held, frame)), None)

    def add(self, frame: Held) -> None:
        self.by_second[int(frame.time.timestamp())].append(frame)

    def remove(self, frame: Held) -> None:
        self.by_second[int(frame.time.timestamp())].remove(frame)


def is_better(frame: DatedFrame, other: DatedFrame) -> bool:
    """A whole file beats a damaged or cut one. After that, the deeper pixels win."""
    return (frame.source.whole, frame.bits) > (other.source.whole, other.bits)


def differ_in_format(one: Source, other: Source) -> bool:
    return PurePosixPath(one.name.lower()).suffix != PurePosixPath(other.name.lower()).suffix


def _coincide(one: DatedFrame, other: DatedFrame) -> bool:
    if (one.height_px, one.width_px) != (other.height_px, other.width_px):
        return False
    earlier, later = sorted((one.time, other.time))
    if later - earlier <= SAME_TIME_WITHIN:
        return True
    # A name gives whole seconds, where the header of another format has the fraction.
    return earlier == later.replace(microsecond=0) and differ_in_format(one.source, other.source)
