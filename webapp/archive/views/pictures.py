"""Pictures are as private as their night, so they are served here and never as static files."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from webapp import blobs
from webapp.archive.models import Night, NightSummary

private_cache = cache_control(private=True, max_age=600)


@require_safe
@private_cache
def night_picture(request: HttpRequest, pk: int, field: str, content_type: str) -> HttpResponse:
    summary = get_object_or_404(
        NightSummary, pk=pk, night__in=Night.objects.visible_to(request.user)
    )
    return HttpResponse(blobs.read_bytes(getattr(summary, field)), content_type=content_type)
