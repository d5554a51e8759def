"""Handing a guest's private camera to its station, once the guest has become a member."""

from django.db import transaction

from webapp.archive.models import Camera, Label, ParkedPin, Station
from webapp.uploads.models import UploadedFile


def can_share(camera: Camera) -> bool:
    return camera.owner is not None and camera.station.is_run_by(camera.owner)


@transaction.atomic
def share(camera: Camera) -> Camera:
    """Return the camera that now has its nights: itself, or the station's of the same name.

    Raise Camera.DoesNotExist if another request has merged or deleted it meanwhile.
    """
    station = Station.objects.select_for_update(no_key=True).get(pk=camera.station_id)
    locked = station.cameras.select_for_update(no_key=True).order_by("pk").in_bulk()
    if camera.pk not in locked:
        raise Camera.DoesNotExist
    camera = locked[camera.pk]
    if camera.owner is None:
        return camera
    twin = station.camera_of(None, camera.instrument, camera.filter)
    if twin and _can_merge(camera, twin):
        for model in (UploadedFile, Label, ParkedPin):
            model.objects.filter(camera=camera).update(camera=twin)
        seen_by_both = twin.dismissed_turns.values("first_after")
        camera.dismissed_turns.exclude(first_after__in=seen_by_both).update(camera=twin)
        camera.nights.update(camera=twin)
        twin.nights.mark_changed()  # an event may run through noon from one's night to the other's
        twin.signatures += [one for one in camera.signatures if one not in twin.signatures]
        twin.names_tell_time |= camera.names_tell_time
        twin.save(update_fields=["signatures", "names_tell_time"])
        twin.correct_to(twin.place_deg, camera.wrong_places)
        camera.delete()
        return twin
    name, number = camera.instrument[:56], 2
    while station.camera_of(None, camera.instrument, camera.filter):
        camera.instrument, number = f"{name} {number}", number + 1
    camera.owner = None
    camera.save(update_fields=["owner", "instrument"])
    return camera


def _can_merge(one: Camera, other: Camera) -> bool:
    """Only if every night would be counted just as it is now, and none is in both."""

    def settings(camera: Camera) -> object:
        setups = [(setup.valid_from, setup.values) for setup in camera.setups.all()]
        return camera.place_deg, camera.task_name, camera.date_order, camera.model_id, setups

    in_both = one.nights.filter(date__in=other.nights.values("date"))
    return settings(one) == settings(other) and not in_both.exists()
