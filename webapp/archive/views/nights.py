"""One night."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.contrib.auth.decorators import login_required
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from classifier.nights.keogram import WIDTH_PX
from classifier.nights.timeline import Timeline
from webapp.archive import strips
from webapp.archive.models import Event, Night
from webapp.jobs import ledger
from webapp.jobs.models import Job


@require_safe
def night(request: HttpRequest, pk: int) -> HttpResponse:
    nights = Night.objects.visible_to(request.user)
    night = get_object_or_404(nights.select_related("camera__station", "summary__model"), pk=pk)
    context: dict[str, Any] = {"night": night}
    if Night.objects.editable_by(request.user).filter(pk=pk).exists():
        context["can_edit"] = True
        context["failed_jobs"] = night.jobs.filter(state=Job.State.FAILED)
        context["odd_frames"] = night.odd_frames()
    if hasattr(night, "summary"):
        context |= _results(night, nights)
    return render(request, "archive/night.html", context)


def _results(night: Night, visible: QuerySet[Night]) -> dict[str, Any]:
    summary = night.summary
    counted = night.frames.exclude(sky="").order_by("time")
    rows = counted.values_list("pk", "time", "covered_s", "label", "sky", "confidence")
    if not rows:  # every counted frame has just been replaced by a better copy
        return {}
    ids, times, covered_s, labels, skies, confidences = zip(*rows, strict=True)
    times_s = [time.timestamp() for time in times]
    timeline = Timeline(*(np.array(column) for column in (times_s, covered_s, labels, skies)))
    events = _events(night, visible, times[0], times[-1] + timedelta(seconds=covered_s[-1]))
    return {
        "summary": summary,
        "events": events,
        "measured": night.camera.task.drifts and summary.geometry,
        "drift": strips.drift_chart([point for e in events for point in e.drift_series], timeline),
        "classes": [
            (name, labels.count(name), summary.class_hours[name], summary.usable_class_hours[name])
            for name in night.camera.task.classes
        ],
        "skies": [(name, skies.count(name), hours) for name, hours in summary.sky_hours.items()],
        "width_px": WIDTH_PX,
        "strips": {
            "Label": strips.runs(timeline.labels, timeline),
            "Sky": strips.runs(timeline.skies, timeline),
        },
        "ticks": strips.ticks(timeline),
        "frames": {
            "ids": ids,
            "timesS": times_s,
            "labels": labels,
            "skies": skies,
            "confidences": confidences,
            "endS": timeline.ends_s[-1],
            "coverS": summary.cover_time.timestamp(),
        },
    }


def _events(night: Night, visible: QuerySet[Night], start: datetime, end: datetime) -> list[Event]:
    """With any that runs in through noon; cut off at a night that the viewer may not see."""
    carried_over = Q(night__camera=night.camera, start__lt=start, end__gt=start)
    events = list(Event.objects.filter(Q(night=night) | carried_over))
    beside = visible.filter(camera=night.camera)
    if events and events[0].start < start and not beside.filter(pk=events[0].night_id).exists():
        events[0] = Event(
            start=start, start_limit="edge", end=events[0].end, end_limit=events[0].end_limit
        )
    runs_on = events and events[-1].end > end + timedelta(milliseconds=1)
    if runs_on and not beside.filter(date=night.date + timedelta(1)).exists():
        events[-1].end, events[-1].end_limit = end, "edge"
    return events


@require_POST
@login_required
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    night = get_object_or_404(Night.objects.editable_by(request.user), pk=pk)
    night.published = request.POST.get("published") == "yes"
    night.save(update_fields=["published"])
    return redirect(night)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    night = get_object_or_404(Night.objects.editable_by(request.user), pk=pk)
    ledger.retry(night.jobs.all())
    return redirect(night)
