"""Reading one file for its frames' times and sizes, without keeping the pixels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import IO, Any, Self

from classifier.readers import Origin, RawFrame, UnreadableFileError, read_frames
from classifier.readers.counters import Counters, has_network_name
from classifier.readers.names import NameFacts, folder_kind, parse_name

NO_COUNTERS = Counters([])


@dataclass(frozen=True)
class FrameFacts:
    index: int
    time: datetime | None  # as the file gives it, so perhaps without a zone
    height_px: int
    width_px: int
    bits: int


@dataclass(frozen=True)
class Clues:
    """What a file says about its camera, and what it leaves open about its times."""

    origin: Origin
    needs_zone: bool
    needs_order: bool = False  # of day and month
    needs_start: bool = False
    needs_cadence: bool = False
    zone_presumed: bool = False  # its times are UT by convention, unless a person knows better
    name_may_tell_time: bool = False  # digits in its name are either its time or a counter

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return replace(cls(**values), origin=Origin(**values["origin"]))

    def camera_key(self, file_name: str) -> tuple[object, str]:
        """Return what the file says of its camera, and its folder's kind where that matters.

        Files with the same key are taken to come from one camera.
        """
        origin = self.origin
        folder = "" if origin.network else folder_kind(file_name)
        # Each folder of files without times has a start of its own.
        folder = file_name.rpartition("/")[0] if self.needs_start else folder
        in_header = origin.latitude_deg is not None
        place = [round(deg) for deg in origin.place_deg or ()] if in_header else None
        return (origin.station, signature(origin), place), folder


@dataclass
class Contents:
    frames: list[FrameFacts] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    dark: bool = False
    zone_presumed: bool = False
    time_by_order: Mapping[str, datetime] = field(default_factory=dict)
    doubtful_name: NameFacts | None = None  # what its name says, if its digits are a time
    problem: str = ""  # why some or all of its frames could not be read

    @property
    def clues(self) -> Clues:
        """The clues of a file that has at least one frame."""
        first, *later = (frame.time for frame in self.frames)
        first = first or next(iter(self.time_by_order.values()), None)
        known = [time for time in (first, *later) if time]
        return Clues(
            self.origin,
            needs_zone=not known or any(time.tzinfo is None for time in known),
            needs_order=bool(self.time_by_order),
            needs_start=not known,
            needs_cadence=not known or (bool(later) and not any(later)),
            zone_presumed=self.zone_presumed,
            name_may_tell_time=self.doubtful_name is not None,
        )

    def trusting_its_name(self) -> Self:
        """Return the contents as they are if the doubtful digits in the name are the time."""
        if self.doubtful_name is None:
            return self
        first, *later = self.frames
        return replace(
            self,
            frames=[replace(first, time=self.doubtful_name.time), *later],
            time_by_order=self.doubtful_name.time_by_order,
            doubtful_name=None,
        )


def signature(origin: Origin) -> list[str]:
    """Return what tells a station's cameras apart in their files."""
    return [origin.instrument, origin.filter, origin.filter_note]


def examine(
    name: str,
    stream: IO[bytes],
    counters: Counters = NO_COUNTERS,
    on_frame: Callable[[RawFrame], None] | None = None,
) -> Contents:
    """Decode a file to its end. A fault in the file becomes its `problem`, and is not raised."""
    contents = Contents()
    try:
        for frame in read_frames(counters.without(name), stream):
            height_px, width_px = frame.pixels.shape[:2]
            bits = frame.pixels.itemsize * 8
            contents.frames.append(FrameFacts(frame.index, frame.time, height_px, width_px, bits))
            if frame.index == 0:
                contents.origin, contents.dark = frame.origin, frame.dark
                contents.time_by_order = frame.time_by_order
                contents.zone_presumed = frame.zone_presumed
            if on_frame:
                on_frame(frame)
    except UnreadableFileError as error:
        contents.problem = str(error)
    if contents.frames and contents.clues.needs_start and not has_network_name(name):
        facts = parse_name(counters.without(name, keep_doubtful=True))
        if facts.time or facts.time_by_order:
            # The camera must be recognized alike, whichever the digits turn out to be.
            filter_name = contents.origin.filter or facts.origin.filter
            contents.origin = replace(facts.origin.over(contents.origin), filter=filter_name)
            contents.doubtful_name = facts
    return contents
