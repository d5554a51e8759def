"""The first and last frames of an uploaded movie, on which its camera's clock is often drawn."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from classifier.sky import display
from webapp.uploads.views import upload_or_404


@require_safe
@login_required
@never_cache
def end_picture(request: HttpRequest, pk: int, file_pk: int, end: str) -> HttpResponse:
    file = get_object_or_404(upload_or_404(request, pk).files, pk=file_pk, frame_count__gt=0)
    if file.source is None or end not in ("first", "last"):
        raise Http404
    pixels = next(file.source.read(0 if end == "first" else file.frame_count - 1)).pixels
    # Not shrunk, so that small digits can be read.
    picture = pixels if pixels.dtype == "uint8" else display.raw_picture(pixels)
    return HttpResponse(display.as_jpeg(picture), content_type="image/jpeg")
