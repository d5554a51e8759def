"""The page that corrects a station's coordinates. Its form is on the station's settings too."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from webapp.accounts.access import signed_in
from webapp.archive.models import Night, Station
from webapp.uploads.place_form import PlaceForm

CHANGED_MEANWHILE = (
    "Nothing was saved, because the coordinates or the cameras have changed since you opened the "
    "page. It now shows them as they are."
)
PLACE_AND_PRIVACY = (
    "If the new longitude moves private frames into a published night, that night becomes private."
)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def place(request: HttpRequest, code: str) -> HttpResponse:
    user = signed_in(request)
    station = get_object_or_404(Station, code=code)
    if request.method != "POST":
        return _page(request, _form_or_404(request, station))
    with transaction.atomic():
        station = Station.objects.select_for_update(no_key=True).get(pk=station.pk)
        list(station.cameras.editable_by(user).select_for_update(no_key=True).order_by("pk"))
        form = _form_or_404(request, station)
        if form.is_valid() and not form.changes_anything:  # as after a double click
            messages.success(request, f"The coordinates are {form.places[0].coordinates}.")
        elif form.is_stale:
            messages.warning(request, CHANGED_MEANWHILE)
        elif form.is_valid():
            _apply(request, form)
        else:
            return _page(request, form)
    return redirect("station-settings" if station.is_run_by(user) else "station-place", code)


def _form_or_404(request: HttpRequest, station: Station) -> PlaceForm:
    user = signed_in(request)
    if not (station.is_run_by(user) or station.cameras.editable_by(user).exists()):
        raise Http404
    return PlaceForm(station, user, request.POST if request.method == "POST" else None)


def _apply(request: HttpRequest, form: PlaceForm) -> None:
    retasked = [camera for camera, task in form.changes.items() if task != camera.task_name]
    form.apply()
    nights = Night.objects.filter(camera__in=form.changes)
    count = nights.count()
    messages.success(request, f"Saved. {count} night{pluralize(count)} will be processed again.")
    for camera in retasked:
        now = f"looks for {camera.task.subject}" if camera.task_name else "only keeps its files"
        messages.info(
            request,
            f"{camera} now {now}. Any labels that do not suit this are set aside, and return if "
            "its task is changed back.",
        )
    if nights.public().exists():
        messages.info(request, PLACE_AND_PRIVACY)


def _page(request: HttpRequest, form: PlaceForm) -> HttpResponse:
    return render(request, "uploads/place.html", {"form": form})
