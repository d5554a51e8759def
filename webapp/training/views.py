"""The registry's pages."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from classifier.bubbles import sharing
from classifier.models import model_file
from classifier.sky import display
from classifier.tasks.registry import TASKS
from webapp.accounts.access import admin_required, signed_in
from webapp.archive.models import Camera, Night
from webapp.archive.views.pictures import private_cache
from webapp.common.downloads import download
from webapp.common.redirects import redirect_back
from webapp.storage import blobs
from webapp.training import charts, comparing, new_starters, registry
from webapp.training.models import Comparison, ModelVersion, TrainingRun
from webapp.training.stored_frames import StoredFrame


@require_safe
@admin_required
def models(request: HttpRequest) -> HttpResponse:
    versions = ModelVersion.objects.prefetch_related("camera_set__station").order_by("-pk")
    nights = dict(Night.objects.values_list("model").annotate(Count("pk")))
    tasks = [
        {
            "task": task,
            "versions": [(v, nights.get(v.pk, 0)) for v in versions if v.task == name],
            "last": registry.last_activation(name),
            "outdated": registry.outdated_nights(name).filter(awaits_model=False).count(),
            "waiting": registry.outdated_nights(name).filter(awaits_model=True).count(),
        }
        for name, task in TASKS.items()
    ]
    runs = TrainingRun.objects.select_related("job").defer("frames", "files").order_by("-pk")[:10]
    return render(request, "training/models.html", {"tasks": tasks, "runs": runs})


@require_safe
@admin_required
def model(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    others = ModelVersion.objects.filter(task=version.task, tried=True).exclude(pk=pk)
    asked = (other for other in others if str(other.pk) == request.GET.get("beside"))
    comparison = comparing.request(version, next(asked, None) or comparing.usual_rival(version))
    context: dict[str, Any] = {
        "version": version,
        "may_hold_pictures": version.manifest["kind"] == "2dpca" and not version.starter,
        "made_of_frames": sharing.is_made_of_frames(version.manifest["settings"]),
        "others": others,
        "comparison": comparison,
        "charts": charts.component_charts(version.sha256) if version.tried else [],
        "cameras": Camera.objects.filter(task_name=version.task).select_related("station"),
    }
    if comparison.results:
        context["measures"] = comparing.measures(comparison.results)
        context["matrices"] = comparing.matrices(comparison)
    return render(request, "training/model.html", context)


@require_safe
@admin_required
@private_cache
def mistake(request: HttpRequest, pk: int, place: int) -> HttpResponse:
    mistakes = (get_object_or_404(Comparison, pk=pk).results or {}).get("mistakes", [])
    if place >= len(mistakes) or not blobs.exists(mistakes[place]["sha256"]):
        raise Http404
    picture = display.cover_picture(*StoredFrame.from_json(mistakes[place]).sky())
    return HttpResponse(display.as_jpeg(picture), content_type="image/jpeg")


@require_safe
@admin_required
def model_download(request: HttpRequest, pk: int) -> HttpResponseBase:
    version = get_object_or_404(ModelVersion, pk=pk)
    name = f"{version.task}-{version.sha256[:8]}.ngmodel"
    # A starter's pictures are simulated, so they may always be shared.
    if version.starter or request.GET.get("with_pictures") == "yes":
        return download(blobs.open_blob(version.sha256), name)
    try:
        return download(sharing.without_pictures(blobs.read_bytes(version.sha256)), name)
    except model_file.ModelFileError as error:
        messages.warning(request, str(error))
        return redirect(version)


@require_POST
@admin_required
def model_upload(request: HttpRequest) -> HttpResponse:
    file = request.FILES.get("file")
    try:
        return redirect(
            registry.register(file.read(model_file.MAX_BYTES) if file else b"", tried=False)
        )
    except model_file.ModelFileError as error:
        messages.warning(request, str(error))
        return redirect("models")


@require_POST
@admin_required
def activate(request: HttpRequest, pk: int) -> HttpResponse:
    version, chosen = (
        get_object_or_404(ModelVersion, pk=pk, tried=True),
        request.POST.getlist("camera"),
    )
    cameras = [c for c in Camera.objects.filter(task_name=version.task) if str(c.pk) in chosen]
    for_all = request.POST.get("scope") == "all"
    if not (cameras or for_all):
        messages.warning(request, "Nothing was changed: no camera was chosen.")
        return redirect(version)
    registry.activate(version, [] if for_all else cameras, signed_in(request))
    messages.success(request, f"New nights will be classified by {version}.")
    return redirect("models")


@require_POST
@admin_required
def answer_new_starter(request: HttpRequest, pk: int) -> HttpResponse:
    starter, choice = get_object_or_404(ModelVersion, pk=pk), request.POST.get("choice", "")
    if choice not in ("reprocess", "activate", "dismiss"):
        messages.warning(request, "Nothing was changed: no answer was chosen.")
    elif done := new_starters.answer(starter, choice, signed_in(request)):
        messages.success(request, done)
    else:
        # After a double click, only this second answer is seen, so it says how things stand.
        in_use = registry.active(starter.task)
        messages.info(request, f"That offer is no longer open. The active model is {in_use}.")
    return redirect_back(request, "models") if choice == "dismiss" else redirect("models")


@require_POST
@admin_required
def roll_back(request: HttpRequest, task: str, pk: int) -> HttpResponse:
    if registry.roll_back(task, pk):
        messages.success(request, "The models are as they were before.")
    return redirect("models")


@require_POST
@admin_required
def reprocess(request: HttpRequest, task: str) -> HttpResponse:
    if task not in TASKS:
        raise Http404
    count = registry.reprocess(task)
    messages.success(request, f"{count} night{pluralize(count)} will be classified again.")
    return redirect("models")
