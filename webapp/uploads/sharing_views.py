"""The button that shares a guest's camera with its station."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from webapp.archive.models import Camera
from webapp.uploads import sharing
from webapp.uploads.camera_views import camera_or_404


@require_POST
@login_required
def share(request: HttpRequest, pk: int) -> HttpResponse:
    """Share the camera. If an earlier press merged it away, go to the camera that it joined."""
    try:
        return _share(request, camera_or_404(request, pk))
    except (Http404, Camera.DoesNotExist):
        twin = get_object_or_404(
            Camera.objects.editable_by(request.user),
            owner=None,
            station__code=request.POST.get("station"),
            instrument=request.POST.get("instrument"),
            filter=request.POST.get("filter"),
        )
    messages.success(request, f"The members of {twin.station} already share {twin.name}.")
    return redirect(twin)


def _share(request: HttpRequest, camera: Camera) -> HttpResponse:
    if sharing.can_share(camera):
        camera = sharing.share(camera)
        messages.success(request, f"The members of {camera.station} now share {camera.name}.")
    elif camera.owner:
        messages.warning(request, "Only a member of the station can share a camera with it.")
    return redirect(camera)
