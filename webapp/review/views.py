import tempfile
from pathlib import Path

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from classifier.training.label_tables import DataError
from webapp.accounts.access import signed_in
from webapp.accounts.models import User
from webapp.archive.models import Camera
from webapp.review import queue, tables

MAX_TABLE_BYTES = 50 << 20


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    own = Camera.objects.editable_by(request.user)
    counted = own.select_related("station").annotate(
        frames=Sum("nights__summary__frames"), reviewed=Sum("nights__summary__reviewed_frames")
    )
    cameras = counted.filter(frames__gt=0).order_by("station__code", "instrument", "filter")
    return render(request, "review/overview.html", {"cameras": cameras})


@require_safe
@login_required
@never_cache
def camera_queue(request: HttpRequest, pk: int) -> HttpResponse:
    own = Camera.objects.editable_by(request.user)
    camera = get_object_or_404(own.exclude(task_name=""), pk=pk)
    context = {
        "camera": camera,
        "frames": queue.next_frames(camera),
        "accuracy": queue.accuracy(camera),
    }
    return render(request, "review/queue.html", context)


@require_POST
@login_required
def import_table(request: HttpRequest) -> HttpResponse:
    try:
        count = import_upload(signed_in(request), request.FILES.get("file"))
        messages.success(request, f"{count} label{pluralize(count)} added or changed.")
    except DataError as error:
        messages.warning(request, f"Nothing was imported. {error}.")
    return redirect("review")


def import_upload(user: User, file: "UploadedFile[bytes] | None") -> int:
    if file is None or (file.size or 0) > MAX_TABLE_BYTES:
        raise DataError("Choose a CSV file of up to 50 MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "The table")
        path.write_bytes(file.read())
        return tables.import_labels(user, path)
