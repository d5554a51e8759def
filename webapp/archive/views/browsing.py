"""Lists of nights."""

from django.core.paginator import Page, Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from webapp.archive.forms import NightFilter
from webapp.archive.models import Night, Station


@require_safe
def gallery(request: HttpRequest) -> HttpResponse:
    nights = Night.objects.filter(published=True, summary__isnull=False)
    return render(request, "archive/gallery.html", {"page": _page(request, nights, 24)})


@require_safe
def archive(request: HttpRequest) -> HttpResponse:
    visible = Night.objects.visible_to(request.user)
    stations = Station.objects.filter(cameras__nights__in=visible)
    form = NightFilter(request.GET)
    context = {
        "stations": stations.annotate(night_count=Count("cameras__nights")).order_by("code"),
        "form": form,
        "page": _page(request, form.narrow(visible), 50),
    }
    return render(request, "archive/archive.html", context)


def _page(request: HttpRequest, nights: QuerySet[Night], size: int) -> Page[Night]:
    latest_first = nights.select_related("camera__station", "summary").order_by("-date", "camera")
    return Paginator(latest_first, size).get_page(request.GET.get("page"))
