"""Telling the user about each option of `import` that had no effect."""

from argparse import Namespace
from collections.abc import Callable, Iterator

from classifier.pipeline.answers import same_angle, unused_time_answers
from classifier.pipeline.contents import Clues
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


def unused_options(options: Namespace, upload: Upload) -> Iterator[tuple[str, str]]:
    """Yield each option that neither decided anything nor agrees with what was used, and why."""
    files = upload.files.exclude(camera=None)
    cameras = list(Camera.objects.filter(pk__in=files.values("camera")).select_related("station"))
    if not cameras:
        return
    for name, value_of in CAMERA_VALUES.items():
        given, used = getattr(options, name), dict.fromkeys(map(value_of, cameras))
        if given and not any(_agrees(name, given, value) for value in used):
            yield name, f"the files or their known camera say {', '.join(map(str, used))}"
    stored = files.exclude(clues={}).values_list("clues", flat=True)
    yield from unused_time_answers(options, map(Clues.from_json, stored.iterator()))


def _agrees(name: str, given: str, used: object) -> bool:
    if not isinstance(used, float):
        return (filter_name(given) if name == "filter" else given).lower() == str(used).lower()
    try:
        return same_angle(float(given), used)
    except ValueError:
        return False
