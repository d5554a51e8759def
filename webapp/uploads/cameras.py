"""Which camera a file came from."""

from dataclasses import dataclass

from django.db.models import QuerySet

from classifier.readers import Origin
from classifier.readers.stations import EMBRACE_NORTH_DEG
from classifier.tasks import tasks_for
from webapp.archive.models import Camera, Station
from webapp.uploads.models import Upload

SAME_PLACE_DEG = 0.5


@dataclass(frozen=True)
class Clues:
    """All that a file says about its camera."""

    origin: Origin
    needs_zone: bool


def recognize(clues: Clues, upload: Upload) -> Camera | None:
    """The camera, made if it is new; None where its owner has to be asked."""
    origin = clues.origin
    if origin.station and origin.instrument and origin.filter:
        camera = _named_camera(origin)
    elif upload.names_its_camera:
        camera = None
    else:
        # `image-20240605.png` could be anyone's. `LYR_20131204.jpg` names a station.
        words = f"-{origin.instrument.upper()}-"
        naming = [c for c in cameras_like(origin, upload) if f"-{c.station.code}-" in words]
        camera = naming[0] if len(naming) == 1 else None
    return None if camera is None or (clues.needs_zone and not camera.clock_zone) else camera


def cameras_like(origin: Origin, upload: Upload) -> QuerySet[Camera]:
    """The uploader's own cameras whose files are named like this, latest first."""
    cameras = Camera.objects.filter(
        instrument=origin.instrument, nights__in=upload.editable_nights(), station__simulated=False
    )
    cameras = cameras.filter(filter=origin.filter) if origin.filter else cameras
    return cameras.distinct().select_related("station").order_by("-pk")


def is_at(place: Station | Camera, latitude_deg: float, longitude_deg: float) -> bool:
    east_deg = (place.longitude_deg - longitude_deg + 180) % 360 - 180
    return max(abs(place.latitude_deg - latitude_deg), abs(east_deg)) <= SAME_PLACE_DEG


def _named_camera(origin: Origin) -> Camera | None:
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
    identity = {"station": station, "instrument": origin.instrument, "filter": origin.filter}
    task, *alternatives = tasks_for(origin.filter, place["latitude_deg"])
    if not alternatives:
        defaults = {**place, "task_name": task.name if task else ""}
        camera, new = Camera.objects.get_or_create(defaults, **identity)
        if new and task and origin.network == "Embrace" and origin.station in EMBRACE_NORTH_DEG:
            camera.geometries.create(north_deg=EMBRACE_NORTH_DEG[origin.station], mirrored=True)
    known = Camera.objects.filter(**identity).first()
    # A header that puts a known camera somewhere else needs a person's eye.
    moved = known and origin.latitude_deg is not None and not is_at(known, **place)
    return None if moved else known
