"""What members do about a camera's geometry: skymaps, contradictions and turns."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from classifier.common.errors import InputError
from webapp.archive import turns
from webapp.archive.models import Camera, Setup
from webapp.common.redirects import redirect_back
from webapp.common.typed_json import to_json
from webapp.uploads.camera_views import camera_or_404, say_affected
from webapp.uploads.setup_form import CHANGED_MEANWHILE, setups_digest
from webapp.uploads.setups import changing
from webapp.uploads.skymaps import skymap_for


@require_POST
@login_required
def add_skymap(request: HttpRequest, pk: int) -> HttpResponse:
    setup = _setup_or_404(request, pk)
    try:
        if not (files := request.FILES.getlist("skymap")):
            raise InputError("Choose a file first.")
        return _change(request, setup, skymap_json=to_json(skymap_for(setup, files[0])))
    except InputError as error:
        messages.warning(request, f"The skymap was not added. {error}")
        return redirect_back(request, _address(setup))


@require_POST
@login_required
def remove_skymap(request: HttpRequest, pk: int) -> HttpResponse:
    return _change(request, _setup_or_404(request, pk), skymap_json=None)


@require_POST
@login_required
def use_stars(request: HttpRequest, pk: int) -> HttpResponse:
    setup = _setup_or_404(request, pk)
    return _change(request, setup, north_deg=None, mirrored=False, skymap_json=None)


@require_POST
@login_required
def dismiss_turns(request: HttpRequest, pk: int) -> HttpResponse:
    camera = camera_or_404(request, pk)
    turns.dismiss(camera, request.POST.getlist("night"))
    return redirect_back(request, camera.get_absolute_url())


def _change(request: HttpRequest, setup: Setup, **values: object) -> HttpResponse:
    """Set these values, unless the set-ups have changed since the member's page was made."""
    with changing(setup.camera) as affected:
        current = get_object_or_404(Setup, pk=setup.pk)
        done_already = current.values == current.values | values
        allowed = done_already or request.POST.get("shown") == setups_digest(setup.camera)
        if allowed:
            Setup.objects.filter(pk=setup.pk).update(**values)
    if allowed:
        say_affected(request, len(affected))
    else:
        messages.warning(request, CHANGED_MEANWHILE)
    return redirect_back(request, _address(setup))


def _setup_or_404(request: HttpRequest, pk: int) -> Setup:
    return get_object_or_404(Setup, pk=pk, camera__in=Camera.objects.editable_by(request.user))


def _address(setup: Setup) -> str:
    return f"{setup.camera.get_absolute_url()}?setup={setup.pk}"
