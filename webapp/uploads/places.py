"""Correcting a camera's coordinates, and doing again whatever depends on them."""

import math
from datetime import timedelta

from webapp.archive.models import Camera, NightSurvey, Station
from webapp.archive.models.cameras import Coordinates
from webapp.uploads.rereading import date_anew
from webapp.uploads.retasking import change_task


def correct_camera(camera: Camera, place_deg: Coordinates, task_name: str) -> None:
    """Use it in a transaction, with the camera locked. Workers then move its frames."""
    _rename_first_nights(camera, place_deg[1])
    camera.correct_to(place_deg)
    # Fits to the stars of another place must not be lent to nights, or compared with new fits.
    NightSurvey.objects.filter(night__camera=camera).delete()
    if task_name != camera.task_name:
        change_task(camera, task_name)
    camera.nights.mark_changed()
    date_anew(camera, camera.nights.all())


def correct_station(
    station: Station, place_deg: Coordinates, also_wrong: list[Coordinates]
) -> None:
    """Use it with the station locked. The guests whose cameras are left behind are told."""
    old_deg = station.place_deg
    station.correct_to(place_deg, also_wrong)
    Station.objects.filter(pk=station.pk).update(vacated=False)
    for camera in station.cameras.filter(owner__isnull=False):
        if camera.owner and camera.place_deg == old_deg != place_deg:
            camera.owner.notices.create(
                text=f"The coordinates of {station} have been corrected to {station.coordinates}. "
                f"Your camera {camera.name} is still at {camera.coordinates}. You can correct "
                "that from its set-up page."
            )


def _rename_first_nights(camera: Camera, longitude_deg: float) -> None:
    """Keep each set-up with its frames, if their nights get the date before or after."""
    days = -math.floor(0.5 + (camera.longitude_deg - longitude_deg) / 360)
    later = list(camera.setups.order_by("valid_from"))[1:] if days else []
    for setup in reversed(later) if days > 0 else later:  # so that no two share a date meanwhile
        first_night = setup.valid_from + timedelta(days)
        if not camera.setups.filter(valid_from=first_night).exists():
            camera.setups.filter(pk=setup.pk).update(valid_from=first_night)
