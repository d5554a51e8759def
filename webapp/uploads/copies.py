"""Finding the copy of a frame that its night already has, perhaps from another container."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from webapp.archive.models import Frame, Night, SourceFile

# A CDF rounds the time in a PGM. No imager takes frames this close together.
SAME_TIME_WITHIN = timedelta(milliseconds=20)
LOADED_SPAN_S = 600


class NightFrames:
    """A night's frames by time, loaded as they are needed. Use it with the night locked."""

    def __init__(self, night: Night) -> None:
        self.night = night
        self.by_second: dict[int, list[Frame]] = defaultdict(list)
        self.loaded_spans: set[int] = set()

    def at_time_of(self, frame: Frame) -> Frame | None:
        return next((held for held in self._near(frame.time) if _coincide(held, frame)), None)

    def add(self, frame: Frame) -> None:
        self.by_second[int(frame.time.timestamp())].append(frame)

    def remove(self, frame: Frame) -> None:
        self.by_second[int(frame.time.timestamp())].remove(frame)

    def _near(self, time: datetime) -> list[Frame]:
        second = int(time.timestamp())
        for span in {(second + step) // LOADED_SPAN_S for step in (-1, 1)} - self.loaded_spans:
            self.loaded_spans.add(span)
            start = datetime.fromtimestamp(span * LOADED_SPAN_S, time.tzinfo)
            end = start + timedelta(seconds=LOADED_SPAN_S)
            during = self.night.frames.filter(time__gte=start, time__lt=end, awaits_reading=0)
            for frame in during.select_related("source"):
                self.add(frame)
        return [frame for step in (0, -1, 1) for frame in self.by_second.get(second + step, [])]


def is_better(frame: Frame, other: Frame) -> bool:
    """A whole file beats a damaged or cut one. After that, the deeper pixels win."""
    return (frame.source.whole, frame.bits) > (other.source.whole, other.bits)


def may_be_copies(one: SourceFile, other: SourceFile) -> bool:
    """Two files of one format, with other names and other bytes, are different exposures."""
    return (
        one.sha256 == other.sha256
        or one.base_name == other.base_name
        or _differ_in_format(one, other)
    )


def _coincide(one: Frame, other: Frame) -> bool:
    if (one.height_px, one.width_px) != (other.height_px, other.width_px):
        return False
    earlier, later = sorted((one.time, other.time))
    if later - earlier <= SAME_TIME_WITHIN:
        return True
    # A name gives whole seconds, where the header of another format has the fraction.
    return earlier == later.replace(microsecond=0) and _differ_in_format(one.source, other.source)


def _differ_in_format(one: SourceFile, other: SourceFile) -> bool:
    return PurePosixPath(one.name.lower()).suffix != PurePosixPath(other.name.lower()).suffix
