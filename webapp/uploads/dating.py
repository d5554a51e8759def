"""A file's times: from the file, its camera's set-up, and its owner's answers."""

from datetime import datetime, timedelta

from classifier.nights.calendar import to_utc
from webapp.archive.models import Camera
from webapp.uploads.cameras import Clues
from webapp.uploads.contents import Contents
from webapp.uploads.models import UploadedFile

PLAUSIBLE_YEARS = range(1950, 2100)


def clues_in(contents: Contents) -> Clues:
    first, *later = (frame.time for frame in contents.frames)
    first = first or next(iter(contents.time_by_order.values()), None)
    known = [time for time in (first, *later) if time]
    return Clues(
        contents.origin,
        needs_zone=not known or any(time.tzinfo is None for time in known),
        needs_order=bool(contents.time_by_order),
        needs_start=not known,
        needs_cadence=not known or (bool(later) and not any(later)),
    )


def clock_times(
    file: UploadedFile, contents: Contents, clues: Clues, camera: Camera
) -> list[datetime | None] | None:
    """Each frame's time, or None while something has to be asked."""
    times = [frame.time for frame in contents.frames]
    if clues.needs_order:
        if not camera.date_order:
            return None
        times[0] = contents.time_by_order.get(camera.date_order)
    if clues.needs_cadence:
        start = datetime.fromisoformat(file.start_clock) if file.start_clock else times[0]
        if start is None or file.cadence_s is None:
            return None
        times = [start + timedelta(seconds=file.cadence_s * i) for i in range(len(times))]
    local = [time for time in times if time and not time.tzinfo and time.year in PLAUSIBLE_YEARS]
    return times if all(camera.setup_at(time).clock_zone for time in local) else None


def in_utc(time: datetime | None, camera: Camera) -> datetime:
    """Raises ValueError, with a reason for the file's owner."""
    if time is None:
        raise ValueError("it has no time that could be read")
    if time.year not in PLAUSIBLE_YEARS:
        raise ValueError(f"it is dated {time.date()}, so the camera's clock was wrong")
    setup = camera.setup_at(time)
    return to_utc(time.replace(tzinfo=None) if setup.clock_overrules else time, setup.clock_zone)
