"""Looking up what a request names. Anything that the user may not see is answered with 404."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.archive.models import Frame, Night, Station


def night_or_404(request: HttpRequest, pk: int, summarized: bool = False) -> Night:
    nights = Night.objects.visible_to(request.user)
    nights = nights.filter(summary__isnull=False) if summarized else nights
    return get_object_or_404(nights.select_related("camera__station", "summary__model"), pk=pk)


def own_night_or_404(request: HttpRequest, pk: int) -> Night:
    return get_object_or_404(Night.objects.editable_by(request.user), pk=pk)


def frame_or_404(request: HttpRequest, pk: int) -> Frame:
    frames = Frame.objects.exclude(sky="").select_related("night__camera__station")
    frame = get_object_or_404(frames, pk=pk)
    get_object_or_404(Night.objects.visible_to(request.user).only("pk"), pk=frame.night_id)
    return frame


def own_station_or_404(request: HttpRequest, code: str) -> Station:
    return get_object_or_404(Station.objects.editable_by(request.user), code=code)


def can_edit(request: HttpRequest, night: Night) -> bool:
    return Night.objects.editable_by(request.user).filter(pk=night.pk).exists()
