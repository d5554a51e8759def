"""Keeping a movie from becoming a second copy of the frames that it was made from."""

from contextlib import suppress

from django.db.models import Count, Max, Min

from classifier.pipeline.contents import Contents
from classifier.pipeline.dating import Dating
from classifier.pipeline.timelapses import MIN_FRAMES, is_timelapse
from webapp.archive.models import Camera, Frame
from webapp.uploads.models import UploadedFile

ALREADY_THERE = "a movie of a time for which this camera already has frames, which count instead"


def came_with_its_frames(file: UploadedFile, contents: Contents) -> bool:
    """A movie that a person has dated was wanted, whatever has joined its upload since."""
    names = file.upload.files.values_list("name", flat=True)
    return not file.start_clock and is_timelapse(file.name, contents, names)


def repeats_frames(file: UploadedFile, contents: Contents, dating: Dating, camera: Camera) -> bool:
    """Return whether this is a movie, and the camera's frames span at least half of its time."""
    if not (contents.movie and file.source):
        return False
    times = []
    for clock_time in dating.clock_times(contents):
        with suppress(ValueError):
            times.append(dating.in_utc(clock_time))
    if not times:
        return False
    start, end = min(times), max(times)
    during = Frame.objects.filter(night__camera=camera, time__range=(start, end))
    # The frames of a cut-off copy give way to this movie's.
    others = during.filter(source__whole=True).exclude(source__sha256=file.source.sha256)
    held = others.aggregate(count=Count("pk"), first=Min("time"), last=Max("time"))
    return bool(held["count"] >= MIN_FRAMES and held["last"] - held["first"] >= (end - start) / 2)
