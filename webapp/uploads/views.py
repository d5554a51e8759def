from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Min, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from webapp.archive.models import Camera
from webapp.archive.views.lookups import own_night_or_404
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.uploads import deletion, groups, receiving
from webapp.uploads.group_cards import cards_of
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.progress import jobs_of, progress_of
from webapp.uploads.questions import CameraForm, files_in_doubt, open_questions

State = UploadedFile.State
LISTED_FILES = 300
ASKED_AT_ONCE = 10


def upload_or_404(request: HttpRequest, pk: int) -> Upload:
    return get_object_or_404(_uploads_of(request), pk=pk)


def _uploads_of(request: HttpRequest) -> QuerySet[Upload]:
    return Upload.objects.filter(Q() if request.user.is_superuser else Q(owner=request.user.pk))


@require_safe
@login_required
def new(request: HttpRequest) -> HttpResponse:
    own = Q(owner=request.user.pk) | (Q(owner=None) if request.user.is_superuser else Q())
    recent = Upload.objects.filter(own, file_count__gt=0, data_set=False).order_by("-pk")[:10]
    undated = files_in_doubt().filter(upload__in=_uploads_of(request))
    asking = undated.values("upload", "camera__station__code").order_by("upload")
    asking = asking.annotate(files=Count("pk"), example=Min("name"))
    return render(request, "uploads/new.html", {"recent": recent, "asking": asking})


@require_POST
@login_required
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    upload = upload_or_404(request, pk)
    deletion.delete_unused_files(list(_leftovers(upload).values_list("pk", flat=True)))
    return redirect(upload)


@require_POST
@login_required
def submit(request: HttpRequest, pk: int) -> HttpResponse:
    upload = upload_or_404(request, pk)
    receiving.submit(upload)
    if upload.data_set:
        return redirect(reverse("train", query={**request.GET.dict(), "data_set": pk}))
    return redirect(upload)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    upload = upload_or_404(request, pk)
    ledger.retry(jobs_of(upload))
    return redirect(upload)


@require_POST
@login_required
def regroup(request: HttpRequest, pk: int) -> HttpResponse:
    upload, question = upload_or_404(request, pk), request.POST.get("question", "")
    try:
        if way := request.POST.get("split_by"):
            groups.split(upload, question, way)
        else:
            groups.merge(upload, [question, *request.POST.getlist("merge_with")])
    except groups.RegroupingError as error:
        messages.warning(request, str(error))
    return redirect(upload)


@require_safe
@login_required
@never_cache
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    state = progress_of(upload_or_404(request, pk))
    return JsonResponse({**vars(state), "text": str(state)})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    upload = upload_or_404(request, pk)
    # First: if the work ends while this page is built, the page asks again and reloads.
    state = progress_of(upload)
    if upload.data_set:
        return redirect("data-sets")
    asked, unanswered = request.POST.get("question"), open_questions(upload)
    if asked and asked not in unanswered:
        messages.warning(request, groups.GONE)
        return redirect(upload)
    questions = [
        CameraForm(upload, question, request.POST if question == asked else None)
        for question in unanswered[:ASKED_AT_ONCE]
    ]
    for form in questions:
        if form.is_valid():
            form.save()
            return redirect(upload)
    context = {"upload": upload, "progress": state, "questions": questions, **_outcome(upload)}
    context |= {"cards": cards_of(questions), "later_questions": len(unanswered[ASKED_AT_ONCE:])}
    return render(request, "uploads/detail.html", context)


def _leftovers(upload: Upload) -> QuerySet[UploadedFile]:
    """Leave out the files that only wait to return to their night, since they may have labels."""
    return upload.files.filter(left_night=None)


def _outcome(upload: Upload) -> dict[str, Any]:
    counts = dict(upload.files.values_list("state").annotate(Count("pk")))
    files = upload.files.order_by("name")
    nights = upload.editable_nights().filter(uploads=upload)
    set_aside = files.exclude(state=State.PROBLEM).exclude(reason="")
    return {
        "counts": [(counts[s], s.label) for s in State if s in counts],
        "cameras": _recognized(upload),
        "problems": files.filter(state=State.PROBLEM)[:LISTED_FILES],
        "unlisted_problems": max(0, counts.get(State.PROBLEM, 0) - LISTED_FILES),
        "set_aside": set_aside[:LISTED_FILES],
        "unlisted_set_aside": max(0, set_aside.count() - LISTED_FILES),
        "has_leftovers": _leftovers(upload)
        .filter(night=None)
        .exclude(state=State.UNPACKED)
        .exists(),
        "public_nights": nights.public().count(),
        "nights": nights.select_related("camera__station", "summary").order_by("date", "camera"),
        "failed_jobs": jobs_of(upload).filter(state=Job.State.FAILED),
    }


def _recognized(upload: Upload) -> list[tuple[Any, ...]]:
    """Return each of the upload's cameras, with its numbers of files, frames and nights."""
    totals = upload.files.exclude(camera=None).values_list("camera")
    rows = list(totals.annotate(Count("pk"), Sum("frame_count"), Count("night", distinct=True)))
    cameras = Camera.objects.select_related("station").in_bulk([row[0] for row in rows])
    return sorted(((cameras[pk], *rest) for pk, *rest in rows), key=lambda row: str(row[0]))


@require_POST
@login_required
def delete_night(request: HttpRequest, pk: int) -> HttpResponse:
    night = own_night_or_404(request, pk)
    if request.POST.get("confirm", "").strip() != str(night.date):
        messages.warning(request, "Nothing was deleted: that is not the night's date.")
        return redirect(night)
    messages.success(request, f"{night} has been deleted.")
    deletion.delete_night(night)
    return redirect("archive")
