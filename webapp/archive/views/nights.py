"""One night."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from classifier.common import figures
from classifier.nights.keogram import WIDTH_PX
from classifier.nights.sky_state import Sky
from webapp import blobs
from webapp.archive import events, movies, strips
from webapp.archive.course import SAMPLE, TOO_SHORT, Course
from webapp.archive.figure import draw_night
from webapp.archive.models import Night
from webapp.archive.views.finding import can_edit, night_or_404, own_night_or_404
from webapp.downloads import download
from webapp.guards import costly
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.keeping import removal

PROBABILITY_BARS = 480


@require_safe
def night(request: HttpRequest, pk: int) -> HttpResponse:
    night = night_or_404(request, pk)
    visible = Night.objects.visible_to(request.user)
    beside = visible.filter(camera=night.camera).only("date")
    context: dict[str, Any] = {
        "night": night,
        "earlier": beside.filter(date__lt=night.date).order_by("date").last(),
        "later": beside.filter(date__gt=night.date).order_by("date").first(),
    }
    if can_edit(request, night):
        context["can_edit"] = True
        context["failed_jobs"] = night.jobs.filter(state=Job.State.FAILED)
        context["odd_frames"] = night.odd_frames()
    if hasattr(night, "summary") and (course := Course.of(night)):
        found = events.running_in(night, visible)
        series = [point for event in found for point in event.drift_series]
        context |= {"events": found, "drift": strips.drift_chart(series, course.timeline)}
        context |= _tables(course) | _timeline(course)
        context["frames"] = _for_the_viewer(course, shows_labels="can_edit" in context)
    return render(request, "archive/night.html", context)


def _tables(course: Course) -> dict[str, Any]:
    """Each table's rows add up to the night's frames and its recorded hours."""
    summary, task, timeline = course.night.summary, course.night.camera.task, course.timeline
    corrupt = Sky.CORRUPT.value
    labels = Counter(np.where(timeline.skies == corrupt, corrupt, timeline.labels).tolist())
    classes = [
        (name, labels[name], summary.class_hours[name], summary.usable_class_hours[name])
        for name in task.classes
    ]
    if labels[corrupt]:
        classes.append((corrupt, labels[corrupt], summary.sky_hours[corrupt], 0))
    frames = Counter(course.shown_skies.tolist())
    not_counted = {TOO_SHORT: summary.too_short_hours, SAMPLE: 0}
    sky_hours = {
        Sky.USABLE.value: summary.usable_hours,
        **{name: hours for name, hours in not_counted.items() if frames[name]},
        **{sky.value: summary.sky_hours[sky] for sky in Sky if sky != Sky.USABLE},
    }
    return {
        "summary": summary,
        "measured": task.drifts and summary.geometry,
        "classes": classes,
        "skies": [(name, frames[name], hours) for name, hours in sky_hours.items()],
    }


def _timeline(course: Course) -> dict[str, Any]:
    timeline = course.timeline
    sun_deg, moon_deg, moon_lit = course.altitudes_deg()
    rows = {"Sky": course.shown_skies, "Class": timeline.labels}
    if any(course.reviewed):
        rows["Reviewed"] = np.where(course.reviewed, "reviewed", "")
    return {
        "width_px": WIDTH_PX,
        "strips": {title: strips.runs(values, timeline) for title, values in rows.items()},
        "probability": strips.bars(course.probability_in_each_column(PROBABILITY_BARS)),
        "probability_bars": PROBABILITY_BARS,
        "sun": strips.altitude_line(sun_deg),
        "moon": strips.altitude_line(moon_deg),
        "moon_lit": moon_lit,
        "clocks": {
            "UT": strips.ticks(*course.span_s),
            "Local": strips.ticks(*course.span_s, course.local_offset_s),
        },
    }


def _for_the_viewer(course: Course, shows_labels: bool) -> dict[str, Any]:
    night, timeline = course.night, course.timeline
    reels = night.reels.values_list("pk", "previews")
    return {
        "ids": course.ids,
        "timesS": timeline.times_s.round(3).tolist(),
        "labels": timeline.labels.tolist(),
        "skies": timeline.skies.tolist(),
        "samples": np.flatnonzero(timeline.samples).tolist(),
        "tooShort": np.flatnonzero(course.shown_skies == TOO_SHORT).tolist(),
        "confidences": np.round(course.confidences, 2).tolist(),
        "reviewed": np.flatnonzero(course.reviewed).tolist(),
        "unsure": [i for i, said in enumerate(course.said) if said == "unsure" and shows_labels],
        "reelIds": course.reel_ids,
        "reels": {pk: f"{reverse('reel', args=[night.pk, pk])}?v={sha[:8]}" for pk, sha in reels},
        "disc": night.disc_in_widths,
        "endS": course.span_s[1],
        "coverS": night.summary.cover_time.timestamp(),
    }


@require_safe
@costly
def figure(request: HttpRequest, pk: int, extension: str) -> HttpResponseBase:
    night = night_or_404(request, pk, summarized=True)
    course = Course.of(night)
    if course is None or extension not in figures.CONTENT_TYPES:
        raise Http404
    drawn = figures.render(partial(draw_night, course), extension)
    return download(drawn, f"{night.camera.station.code}-{night.date}.{extension}")


@require_http_methods(["GET", "HEAD", "POST"])
def movie(request: HttpRequest, pk: int) -> HttpResponse:
    night = night_or_404(request, pk, summarized=True)
    if request.method == "POST":
        if not movies.request(night, request.user.is_authenticated):
            messages.warning(request, "Other movies are being made. Try again in a minute.")
        return redirect("movie", pk)
    context = {
        "night": night,
        "movie": movies.current(night),
        "job": movies.jobs_for(night).first(),
    }
    return render(request, "archive/movie.html", context)


@require_safe
def movie_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    night = night_or_404(request, pk, summarized=True)
    if made := movies.current(night):
        return download(
            blobs.open_blob(made.sha256), f"{night.camera.station.code}-{night.date}.mp4"
        )
    raise Http404


@require_POST
@login_required
def pin(request: HttpRequest, pk: int) -> HttpResponse:
    night = own_night_or_404(request, pk)
    Night.objects.filter(pk=pk).update(pinned=request.POST.get("pinned") == "yes")
    return redirect(night)


@require_POST
@login_required
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    night = own_night_or_404(request, pk)
    ledger.retry(night.jobs.all())
    return redirect(night)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    night = own_night_or_404(request, pk)
    if request.POST.get("confirm", "").strip() != str(night.date):
        messages.warning(request, "Nothing was deleted: that is not the night's date.")
        return redirect(night)
    messages.success(request, f"{night} has been deleted.")
    removal.delete_night(night)
    return redirect("archive")
