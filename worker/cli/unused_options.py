"""Telling the user about each option of `import` that had no effect."""

import math
from argparse import Namespace
from collections.abc import Callable, Iterator

from classifier.readers.names import filter_name
from webapp.archive.models import Camera
from webapp.uploads.models import Upload
from webapp.uploads.questions import KEEP_ONLY

# Each option's value as a camera has it.
CAMERA_VALUES: dict[str, Callable[[Camera], object]] = {
    "station": lambda camera: camera.station.code,
    "station_name": lambda camera: camera.station.name,
    "latitude": lambda camera: camera.latitude_deg,
    "longitude": lambda camera: camera.longitude_deg,
    "instrument": lambda camera: camera.instrument,
    "filter": lambda camera: camera.filter,
    "task": lambda camera: camera.task_name or KEEP_ONLY,
}
WHY_NOT_NEEDED = {
    "clock_zone": "these files state their own zone. If it is wrong, overrule it on the camera's "
    "set-up page",
    "date_order": "no date here can be read in two ways",
    "start_time": "these files have times of their own",
    "cadence": "every frame here has a time of its own",
}
SAME_PLACE_DEG = 0.005


def unused_options(options: Namespace, upload: Upload) -> Iterator[str]:
    """A sentence for each option that neither decided anything nor agrees with what was used."""
    files = upload.files.exclude(camera=None)
    cameras = list(Camera.objects.filter(pk__in=files.values("camera")).select_related("station"))
    if not cameras:
        return
    for name, value_of in CAMERA_VALUES.items():
        given, used = getattr(options, name), dict.fromkeys(map(value_of, cameras))
        if given and not any(_agrees(name, given, value) for value in used):
            yield _unused(name, f"the files or their known camera say {', '.join(map(str, used))}")
    needed = {
        "clock_zone": options.clock_zone == "UTC"
        or files.filter(clues__needs_zone=True).exists()
        or files.filter(clues__zone_presumed=True).exists(),
        "date_order": files.filter(clues__needs_order=True).exists(),
        "start_time": files.filter(clues__needs_start=True).exists(),
        "cadence": files.filter(clues__needs_cadence=True).exists(),
    }
    for name, why_not in WHY_NOT_NEEDED.items():
        if getattr(options, name) and not needed[name]:
            yield _unused(name, why_not)


def _agrees(name: str, given: str, used: object) -> bool:
    if not isinstance(used, float):
        return (filter_name(given) if name == "filter" else given).lower() == str(used).lower()
    try:
        return abs(math.remainder(float(given) - used, 360)) < SAME_PLACE_DEG
    except ValueError:
        return False


def _unused(name: str, why: str) -> str:
    return f"--{name.replace('_', '-')} was not used: {why}."
