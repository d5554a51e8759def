"""A file's times: from the file, its camera's set-up, and its owner's answers."""

from datetime import datetime, timedelta

from classifier.nights.calendar import to_utc
from webapp.archive.models import Camera
from webapp.uploads.cameras import Clues
from webapp.uploads.contents import Contents
from webapp.uploads.models import Upload, UploadedFile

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
        zone_presumed=contents.zone_presumed,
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
    if clues.zone_presumed:
        times = [time and _on_known_clock(time, camera, file.upload.clock_zone) for time in times]
    return times if all(camera.setup_at(time).clock_zone for time in _local(times)) else None


def contradiction(
    upload: Upload, camera: Camera, clues: Clues, times: list[datetime | None]
) -> str:
    """Why the clock or date order that the upload gave cannot be used. Empty if it can."""
    if clues.needs_order and upload.date_order not in ("", camera.date_order):
        return f"{camera} writes its dates as {camera.date_order}, not {upload.date_order}"
    for time in _local(times) if upload.clock_zone else []:
        zone = camera.setup_at(time).clock_zone
        if to_utc(time, zone, strict=False) != to_utc(time, upload.clock_zone, strict=False):
            return (
                f"the clock of {camera} is set to {zone}, not {upload.clock_zone}. "
                "Leave the zone out, or change the clock on the camera's set-up page"
            )
    return ""


def in_utc(time: datetime | None, camera: Camera) -> datetime:
    """Raises ValueError, with a reason for the file's owner."""
    if time is None:
        raise ValueError("it has no time that could be read")
    if time.year not in PLAUSIBLE_YEARS:
        raise ValueError(f"it is dated {time.date()}, so the camera's clock was wrong")
    setup = camera.setup_at(time)
    return to_utc(time.replace(tzinfo=None) if setup.clock_overrules else time, setup.clock_zone)


def _local(times: list[datetime | None]) -> list[datetime]:
    return [time for time in times if time and not time.tzinfo and time.year in PLAUSIBLE_YEARS]


def _on_known_clock(time: datetime, camera: Camera, given_zone: str) -> datetime:
    """A time that is UT only by convention gives way to a clock that a person has named."""
    named = given_zone or (time.year in PLAUSIBLE_YEARS and camera.setup_at(time).clock_zone)
    return time.replace(tzinfo=None) if named else time
