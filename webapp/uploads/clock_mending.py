"""Setting a camera's clock to what the stars show, for one run of nights and no others."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache
from itertools import groupby
from typing import NamedTuple

from django.db.models import Max, Min

from classifier.nights.calendar import night_of
from classifier.pipeline.dating import Clock
from classifier.readers.counters import has_network_name
from webapp.archive.models import Frame, Night
from webapp.archive.models.setups import FIRST_NIGHT
from webapp.storage.blobs import BrokenFileError
from webapp.uploads.clock_doubts import OVERTAKEN, ClockError, Run, current_run
from webapp.uploads.models import UploadedFile
from webapp.uploads.setups import changing
from webapp.uploads.zones import ahead_of_ut, offset_name, zone_with

StatedOffset = Callable[[Frame], timedelta]


class TrueClock(NamedTuple):
    """What a night's clock really was."""

    time: datetime  # of the night's first frame, once it is mended
    ahead: timedelta  # of UT
    overrules: bool


def mend(night: Night, offset_min: int) -> int:
    """Add the offset to the times of the night's run, and return the number of nights shifted."""
    stated = cache(_stated_offset)
    _clocks(current_run(night, offset_min), stated)  # reads the files before the camera is locked
    with changing(night.camera):
        run = current_run(night, offset_min)
        _save(run, _clocks(run, stated))
        return run.shifted_nights().count()


def _clocks(run: Run, stated: StatedOffset) -> dict[date, Clock]:
    """Return each clock that the run needs, by its first night, in order.

    There are several if the camera's set-up has wrongly followed daylight saving.
    """
    nights = run.shifted_nights().order_by("date")
    firsts = (
        night.sky_frames().first() or night.frames.order_by("time").first() for night in nights
    )
    true_clocks = [_true_clock(run, frame, stated) for frame in firsts if frame]
    clocks = {}
    for (ahead, overrules), alike in groupby(true_clocks, key=lambda true: true[1:]):
        times = [true.time for true in alike]
        if not (zone := zone_with(ahead, times)):
            raise ClockError(
                f"Nothing was changed: the clock would be on {offset_name(ahead)}, which is no "
                "time zone on these nights. Check the longitude, and the dates of the files."
            )
        clocks[night_of(times[0], run.camera.longitude_deg)] = Clock(zone, overrules)
    if not clocks:
        raise ClockError(OVERTAKEN)
    if other := _night_in_the_way(run, min(clocks), max(clocks)):
        raise ClockError(
            f"Nothing was changed: the new clock would also shift frames of {other}, which the "
            "stars do not ask for. Upload the files of the two clocks as two cameras."
        )
    return clocks


def _true_clock(run: Run, frame: Frame, stated: StatedOffset) -> TrueClock:
    setup = run.camera.setup_on(frame.night.date)
    files = UploadedFile.objects.filter(source=frame.source_id, camera=run.camera)
    clues = files.values_list("clues", flat=True).first() or {}
    presumed = clues.get("zone_presumed")
    on_the_clock = setup.clock_overrules or clues.get("needs_zone") or presumed
    ahead = ahead_of_ut(setup.clock_zone or "UTC", frame.time) if on_the_clock else stated(frame)
    shift = timedelta(minutes=run.offset_min)
    return TrueClock(frame.time + shift, ahead - shift, setup.clock_overrules or not on_the_clock)


def _stated_offset(frame: Frame) -> timedelta:
    """Return how far ahead of UT the frame's file says that its times are."""
    if has_network_name(frame.source.name):  # they all state UT, and some are slow to open
        return timedelta()
    try:
        time = next(frame.source.read(frame.index)).time
    except BrokenFileError as error:
        raise ClockError(f"Nothing was changed. {error}") from error
    return (time and time.utcoffset()) or timedelta()


def _night_in_the_way(run: Run, first_begins: date, last_begins: date) -> date | None:
    """A set-up begins at noon on its own clock, so a large shift may reach the night beside."""
    if run.after and last_begins >= run.after:
        return run.after
    if run.before is None:
        return None
    earlier = Frame.objects.filter(night__camera=run.camera, night__date=run.before)
    last = earlier.aggregate(last=Max("time"))["last"]
    shift = timedelta(minutes=max(0, run.offset_min))
    reached = last and night_of(last + shift, run.camera.longitude_deg) >= first_begins
    return run.before if reached else None


def _save(run: Run, clocks: dict[date, Clock]) -> None:
    camera, first = run.camera, min(clocks)
    start = FIRST_NIGHT if run.whole_camera else first
    clocks = {start: clocks.pop(first), **clocks}
    end = run.after or date.max
    within = (setup.valid_from for setup in camera.setups.all() if start < setup.valid_from < end)
    # `setup_on` gives the set-ups as they were before any of these changes.
    for day in {*clocks, *within}:
        zone, overrules = clocks[max(begun for begun in clocks if begun <= day)]
        clock = {"clock_zone": zone, "clock_overrules": overrules, "dismissed_offsets_min": []}
        camera.setups.update_or_create(valid_from=day, defaults=camera.setup_on(day).values | clock)
    if run.after:
        camera.setups.get_or_create(
            valid_from=run.after, defaults=camera.setup_on(run.after).values
        )


def outlasts_mending(night: Night, offset_min: int) -> bool:
    """Return whether the night keeps any frames. One that loses them all is deleted."""
    shift, longitude_deg = timedelta(minutes=offset_min), night.camera.longitude_deg
    ends = night.frames.aggregate(Min("time"), Max("time")).values()
    return any(time and night_of(time + shift, longitude_deg) == night.date for time in ends)
