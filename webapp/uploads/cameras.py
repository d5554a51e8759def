"""Which camera a file came from."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any, Self

from classifier.readers import Origin
from classifier.readers.names import folder_kind
from classifier.readers.stations import EMBRACE_NORTH_DEG
from classifier.tasks import tasks_for
from webapp.archive.models import Camera, Station
from webapp.uploads.models import Upload

SAME_PLACE_DEG = 0.5


class NotYoursError(ValueError):
    def __init__(self, code: str) -> None:
        super().__init__(
            f"{code} is someone else's station here; ask them or an admin to add you to it"
        )


@dataclass(frozen=True)
class Clues:
    """All that a file says about its camera, and what it leaves open about its times."""

    origin: Origin
    needs_zone: bool
    needs_order: bool = False  # of day and month
    needs_start: bool = False
    needs_cadence: bool = False

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return replace(cls(**values), origin=Origin(**values["origin"]))

    def question(self, file_name: str) -> str:
        """The same for files that one answer covers."""
        origin = self.origin
        folder = "" if origin.network else folder_kind(file_name)
        # Each folder of files without times has a start of its own.
        folder = file_name.rpartition("/")[0] if self.needs_start else folder
        place = (
            None if origin.latitude_deg is None else [round(deg) for deg in origin.place_deg or ()]
        )
        camera = origin.station, signature(origin), place
        parts = camera, self.needs_zone, self.needs_start, self.needs_cadence, folder
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def signature(origin: Origin) -> list[str]:
    return [origin.instrument, origin.filter, origin.filter_note]


def recognize(origin: Origin, upload: Upload) -> Camera | None:
    """The camera, made if it is new; None where its owner has to be asked."""
    if origin.station and origin.instrument and origin.filter:
        return _named_camera(origin, upload)
    if upload.names_its_camera:
        return None
    # `image-20240605.png` could be anyone's. `LYR_20131204.jpg` names a station.
    words = f"-{origin.instrument.upper()}-"
    naming = [c for c in cameras_like(origin, upload) if f"-{c.station.code}-" in words]
    return naming[0] if len(naming) == 1 and not _moved(naming[0], origin) else None


def cameras_like(origin: Origin, upload: Upload) -> list[Camera]:
    """The uploader's own cameras whose files are named like this, latest first."""
    stations = Station.objects.editable_by(upload.owner) if upload.owner else Station.objects.all()
    cameras = Camera.objects.filter(station__in=stations.filter(simulated=False)).order_by("-pk")
    return [c for c in cameras.select_related("station") if signature(origin) in c.signatures]


def is_at(place: Station | Camera, latitude_deg: float, longitude_deg: float) -> bool:
    east_deg = (place.longitude_deg - longitude_deg + 180) % 360 - 180
    return max(abs(place.latitude_deg - latitude_deg), abs(east_deg)) <= SAME_PLACE_DEG


def add_first_setup(camera: Camera, origin: Origin) -> None:
    embrace = origin.network == "Embrace" and origin.station == camera.station.code
    north_deg = EMBRACE_NORTH_DEG.get(origin.station) if embrace else None
    camera.setups.create(north_deg=north_deg, mirrored=north_deg is not None)


def _named_camera(origin: Origin, upload: Upload) -> Camera | None:
    station = Station.objects.filter(code=origin.station).first()
    if origin.latitude_deg is not None and origin.longitude_deg is not None:
        place = {"latitude_deg": origin.latitude_deg, "longitude_deg": origin.longitude_deg}
        station, _ = Station.objects.get_or_create(
            code=origin.station, defaults={"name": origin.station, **place}
        )
    elif station:
        place = {"latitude_deg": station.latitude_deg, "longitude_deg": station.longitude_deg}
    else:
        return None
    if station.simulated:
        return None
    if not station.admit(upload.owner):
        raise NotYoursError(station.code)
    identity = {"station": station, "instrument": origin.instrument, "filter": origin.filter}
    task, *alternatives = tasks_for(origin.filter, place["latitude_deg"])
    if not alternatives:
        defaults = {**place, "task_name": task.name if task else ""}
        camera, new = Camera.objects.get_or_create(defaults, **identity)
        if new:
            add_first_setup(camera, origin)
    known = Camera.objects.filter(**identity).first()
    return None if known is None or _moved(known, origin) else known


def _moved(camera: Camera, origin: Origin) -> bool:
    """A header that puts a known camera somewhere else needs a person's eye."""
    if origin.latitude_deg is None or origin.longitude_deg is None:
        return False
    return not is_at(camera, origin.latitude_deg, origin.longitude_deg)
