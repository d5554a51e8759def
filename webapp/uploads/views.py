from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.uploads import receiving
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.progress import jobs_of, progress_of
from webapp.uploads.questions import CameraForm, open_questions


def _own_uploads(request: HttpRequest) -> QuerySet[Upload]:
    return Upload.objects.filter(owner=request.user.pk)


def _upload_or_404(request: HttpRequest, pk: int) -> Upload:
    uploads = Upload.objects.all() if request.user.is_superuser else _own_uploads(request)
    return get_object_or_404(uploads, pk=pk)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        upload = Upload.objects.create(owner_id=request.user.pk)
        return JsonResponse({"url": upload.get_absolute_url()}, status=201)
    recent = _own_uploads(request).annotate(file_count=Count("files")).filter(file_count__gt=0)
    return render(request, "uploads/new.html", {"recent": recent.order_by("-pk")[:10]})


@require_http_methods(["PUT"])
@login_required
def put_file(request: HttpRequest, pk: int) -> HttpResponse:
    """One request a file: a form would stop at 100 files and drop their folders."""
    upload = _upload_or_404(request, pk)
    try:
        size_bytes = int(request.GET["size"])
        receiving.receive(upload, request.GET["name"], size_bytes, request.read)
    except receiving.RefusedError as error:
        return JsonResponse({"error": str(error)}, status=400)
    except (KeyError, ValueError):
        return JsonResponse({"error": "give the file's name and size"}, status=400)
    return HttpResponse(status=204)


@require_POST
@login_required
def submit(request: HttpRequest, pk: int) -> HttpResponse:
    upload = _upload_or_404(request, pk)
    receiving.submit(upload)
    return redirect(upload)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    upload = _upload_or_404(request, pk)
    ledger.retry(jobs_of(upload))
    return redirect(upload)


@require_safe
@login_required
@never_cache
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    state = progress_of(_upload_or_404(request, pk))
    return JsonResponse({**vars(state), "text": str(state)})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    upload = _upload_or_404(request, pk)
    # First: if the work ends while this page is built, the page asks again and reloads.
    state = progress_of(upload)
    asked = request.POST.get("question")
    questions = [
        CameraForm(upload, question, request.POST if question == asked else None)
        for question in open_questions(upload)
    ]
    for form in questions:
        if form.is_valid():
            form.save()
            return redirect(upload)
    context = {"upload": upload, "progress": state, "questions": questions, **_outcome(upload)}
    return render(request, "uploads/detail.html", context)


def _outcome(upload: Upload) -> dict[str, Any]:
    counts = dict(upload.files.values_list("state").annotate(Count("pk")))
    files = upload.files.select_related("source").order_by("source__name")
    nights = upload.editable_nights().filter(uploads=upload)
    return {
        "counts": [(counts[s], s.label) for s in UploadedFile.State if s in counts],
        "problems": files.filter(state=UploadedFile.State.PROBLEM),
        "set_aside": files.exclude(state=UploadedFile.State.PROBLEM).exclude(reason=""),
        "nights": nights.select_related("camera__station", "summary").order_by("date", "camera"),
        "failed_jobs": jobs_of(upload).filter(state=Job.State.FAILED),
    }
