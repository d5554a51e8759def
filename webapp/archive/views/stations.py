"""A station's calendar, and its stacked keograms for each month."""

import calendar
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from classifier.nights import time_axis
from classifier.nights.calendar import night_start
from classifier.nights.wording import hours, percent
from webapp.archive import charts
from webapp.archive.models import Camera, Night, Station

HOUR_S = 3600


@dataclass(frozen=True)
class Day:
    night_id: int
    state: str  # waiting, samples, unusable, quiet, or level-1 to level-4
    text: str


@require_safe
def station(request: HttpRequest, code: str) -> HttpResponse:
    station, nights = _station_or_404(request, code)
    first, last = (
        nights.order_by(order).values_list("date", flat=True)[0] for order in ("date", "-date")
    )
    years = range(first.year, last.year + 1)
    year = next((year for year in years if str(year) == request.GET.get("year")), last.year)
    days: dict[int, dict[date, Day]] = {}
    figures = (
        *("frames", "sample_frames", "clock_offset_min"),
        *("usable_hours", "too_short_hours", "event_hours"),
    )
    shown = nights.filter(date__year=year).select_related("summary")
    for night in shown.only("camera", "date", *(f"summary__{name}" for name in figures)):
        days.setdefault(night.camera_id, {})[night.date] = _day(night)
    context = {
        "station": station,
        "year": year,
        "years": years,
        "calendars": [
            (camera, _months(year, days[camera.pk]))
            for camera in Camera.objects.filter(pk__in=days).order_by("instrument", "filter")
        ],
        "can_edit": Station.objects.editable_by(request.user).filter(pk=station.pk).exists(),
    }
    return render(request, "archive/station.html", context)


def _day(night: Night) -> Day:
    if not hasattr(night, "summary"):
        return Day(night.pk, "waiting", f"{night.date}: no results yet")
    summary = night.summary
    if (share := summary.occurrence) is None:
        state = "samples" if summary.only_samples else "unusable"
        return Day(night.pk, state, f"{night.date}: {summary.why_no_occurrence}")
    state = charts.occurrence_level(share) if share else "quiet"
    return Day(night.pk, state, f"{night.date}: {percent(share)} of {hours(summary.usable_hours)}")


def _months(year: int, days: dict[date, Day]) -> list[tuple[date, bool, list[Day | None]]]:
    months = []
    for month in range(1, 13):
        length = calendar.monthrange(year, month)[1]
        row = [days.get(date(year, month, day + 1)) for day in range(length)]
        months.append((date(year, month, 1), any(row), row))
    return months


@require_safe
def month(request: HttpRequest, code: str, year: int, month: int) -> HttpResponse:
    station, nights = _station_or_404(request, code)
    if not (1 < year < 9999 and 1 <= month <= 12):
        raise Http404
    first, last = date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    shown = nights.filter(date__range=(first, last), summary__start__isnull=False)
    shown = shown.select_related("camera", "summary").order_by("camera", "date")
    context = {
        "station": station,
        "month": first,
        "cut": "east-west" if request.GET.get("cut") == "east-west" else "north-south",
        "stacks": [_stack(list(own)) for _, own in groupby(shown, lambda night: night.camera_id)],
        "earlier": nights.filter(date__lt=first).order_by("date").last(),
        "later": nights.filter(date__gt=last).order_by("date").first(),
    }
    return render(request, "archive/month.html", context)


def _stack(nights: list[Night]) -> dict[str, Any]:
    """Place one camera's keograms, in percent, along a shared axis of time since local noon."""
    camera = nights[0].camera
    noons = [night_start(night.date, camera.longitude_deg) for night in nights]
    spans_s = [
        [(time - noon).total_seconds() for time in (night.summary.start, night.summary.end) if time]
        for night, noon in zip(nights, noons, strict=True)
    ]
    start_s = min(start_s for start_s, _ in spans_s) // HOUR_S * HOUR_S
    length_s = -(-max(end_s for _, end_s in spans_s) // HOUR_S) * HOUR_S - start_s
    noon_s = noons[0].timestamp()
    return {
        "camera": camera,
        "rows": [
            (night, 100 * (from_s - start_s) / length_s, max(0.3, 100 * (to_s - from_s) / length_s))
            for night, (from_s, to_s) in zip(nights, spans_s, strict=True)
        ],
        "clocks": {
            "UT": time_axis.ticks(start_s, start_s + length_s, noon_s),
            "Local": time_axis.ticks(start_s, start_s + length_s, 12 * HOUR_S),
        },
    }


def _station_or_404(request: HttpRequest, code: str) -> tuple[Station, QuerySet[Night]]:
    visible = Night.objects.visible_to(request.user)
    station = get_object_or_404(Station.objects.with_any_of(visible), code=code)
    return station, visible.filter(camera__station=station)
