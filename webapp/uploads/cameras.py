"""Which camera a file came from."""

import hashlib

from classifier.pipeline.contents import Clues, common_signature, signature
from classifier.readers import Origin
from classifier.tasks.registry import tasks_for
from webapp.accounts.models import User
from webapp.archive.models import Camera, Station
from webapp.archive.models.cameras import Coordinates
from webapp.uploads.models import Upload


class NotYoursError(ValueError):
    def __init__(self, code: str) -> None:
        super().__init__(
            f"{code} is someone else's station here; ask them or an admin to add you to it"
        )


def question_for(clues: Clues, file_name: str, exact: bool = False) -> str:
    """Return a key that is the same for the files that one answer covers."""
    camera, folder = clues.camera_key(file_name, exact)
    return question_key((camera, clues.needs_zone, clues.needs_start, clues.needs_cadence, folder))


def question_key(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def answered_camera_id(upload: Upload, clues: Clues, file_name: str) -> int | None:
    """An answer for files named exactly like this one outranks one for the camera's other files."""
    keys = (question_for(clues, file_name, exact) for exact in (True, False))
    return next((upload.answers[key] for key in keys if key in upload.answers), None)


def recognize(origin: Origin, upload: Upload) -> Camera | None:
    """Return the file's camera, and make it if it is new. Return None if a person must say."""
    if origin.station and origin.instrument and origin.filter:
        return _named_camera(origin, upload)
    if upload.names_its_camera:
        return None
    # `image-20240605.png` could be anyone's. `LYR_20131204.jpg` names a station.
    words = f"-{origin.instrument.upper()}-"
    naming = [c for c in cameras_like(origin, upload) if f"-{c.station.code}-" in words]
    return naming[0] if len(naming) == 1 and not _moved(naming[0], origin) else None


def cameras_like(origin: Origin, upload: Upload) -> list[Camera]:
    """Return the uploader's cameras whose files are named like this, latest first."""
    cameras = Camera.objects.taking_files_from(upload.owner).filter(station__simulated=False)
    known, own = list(cameras.select_related("station").order_by("-pk")), signature(origin)

    def is_like(camera: Camera) -> bool:
        # A camera may have been given its filter by hand before its names were read for one.
        filters = {origin.filter, "" if origin.filter == camera.filter else origin.filter}
        wanted = [common_signature([origin.instrument, f, origin.filter_note]) for f in filters]
        return any(common_signature(names) in wanted for names in camera.signatures)

    return [c for c in known if own in c.signatures] or list(filter(is_like, known))


def place_in_header(origin: Origin) -> Coordinates | None:
    if origin.latitude_deg is None or origin.longitude_deg is None:
        return None
    return origin.latitude_deg, origin.longitude_deg


def takes_files(camera: Camera, sender: User | None) -> bool:
    if camera.pk is None:
        return camera.station.takes_cameras_from(sender)
    return Camera.objects.taking_files_from(sender).filter(pk=camera.pk).exists()


def add_station(station: Station, sender: User | None) -> Station:
    """Whoever brings a new station is its first member. Nobody joins an existing one this way."""
    columns = {name: getattr(station, name) for name in ("name", "latitude_deg", "longitude_deg")}
    station, is_new = Station.objects.get_or_create(columns, code=station.code)
    if is_new and sender and not sender.is_superuser:
        station.members.add(sender)
    return station


def add_camera(camera: Camera, sender: User | None) -> Camera:
    """Save a new camera, privately if its sender is a guest. Use it inside a transaction."""
    # Locked, so that two uploads do not both make it.
    station = Station.objects.select_for_update(no_key=True).get(pk=camera.station.pk)
    if known := station.camera_of(sender, camera.instrument, camera.filter):
        return known
    if not station.takes_cameras_from(sender):
        raise NotYoursError(station.code)
    if station.asks_for_place(sender):
        station.correct_to(camera.place_deg, camera.wrong_places)
    Station.objects.filter(pk=station.pk).update(vacated=False)
    camera.owner = None if station.is_run_by(sender) else sender
    camera.save()
    camera.setups.create()
    return camera


def _named_camera(origin: Origin, upload: Upload) -> Camera | None:
    station = Station.objects.filter(code=origin.station).first()
    if station is None and (place_deg := place_in_header(origin)):
        new_station = Station(code=origin.station, name=origin.station)
        new_station.latitude_deg, new_station.longitude_deg = place_deg
        station = add_station(new_station, upload.owner)
    if station is None or station.simulated:
        return None
    camera = station.camera_of(upload.owner, origin.instrument, origin.filter)
    camera = camera or _new_camera(station.pk, origin, upload.owner)
    return None if camera is None or _moved(camera, origin) else camera


def _new_camera(station_id: int, origin: Origin, sender: User | None) -> Camera | None:
    """Make the camera, unless a person must give its place or its task."""
    # Locked, so that the camera cannot miss a correction of the station's coordinates.
    station = Station.objects.select_for_update(no_key=True).get(pk=station_id)
    if not station.takes_cameras_from(sender):
        raise NotYoursError(station.code)
    in_header = place_in_header(origin)
    camera = Camera(station=station, instrument=origin.instrument, filter=origin.filter)
    put(camera, station.corrected(in_header or station.place_deg, sender), in_header)
    task, *alternatives = tasks_for(origin.filter, camera.latitude_deg)
    if alternatives or station.asks_for_place(sender):
        return None
    camera.task_name = task.name if task else ""
    return add_camera(camera, sender)


def put(camera: Camera, place_deg: Coordinates, in_header: Coordinates | None) -> None:
    """Give a new camera its place. It will take files with this header, even if that is wrong."""
    camera.latitude_deg, camera.longitude_deg = place_deg
    camera.wrong_places = [in_header] if in_header and in_header != place_deg else []


def _moved(camera: Camera, origin: Origin) -> bool:
    """A header that puts a known camera somewhere new needs a person's eye."""
    stated_deg = place_in_header(origin)
    return stated_deg is not None and not (camera.is_at(stated_deg) or camera.corrects(stated_deg))
