"""Predictions -> a night's statistics, events and pictures."""

from dataclasses import asdict, replace
from datetime import UTC, datetime

import numpy as np
from django.db.models import F

from classifier.bubbles import physics
from classifier.nights.coverage import covered_seconds
from classifier.nights.events import Event as FoundEvent
from classifier.nights.events import find_events
from classifier.nights.sky_state import sky_state
from classifier.nights.statistics import inside_events, night_statistics
from classifier.nights.timeline import Timeline
from webapp.archive.models import Camera, Event, Frame, Geometry, Night, NightSummary
from webapp.archive.pixels import with_pixels
from webapp.jobs.models import Job
from worker.steps import Save, night_pictures

COUNTED_FIELDS = ["sky", "label", "confidence", "covered_s"]


def run(job: Job) -> Save:
    night = Night.objects.select_related("camera").get(jobs=job)
    camera, task, geometry = night.camera, night.camera.task, night.geometry()
    before, frames, after = (
        _judged_frames(n) for n in (night.adjoining(-1), night, night.adjoining(1))
    )
    if not frames:  # better copies have replaced them all, and the next revision will count those
        return lambda: None
    surroundings = _timeline([*before, *frames, *after], camera)
    timeline = surroundings[len(before) : len(before) + len(frames)]
    events = find_events(surroundings, task, camera.thresholds)
    statistics = asdict(night_statistics(timeline, events, task))
    for name in ("first_seen", "last_seen"):
        seen_s = statistics.pop(f"{name}_s")
        statistics[name] = None if seen_s is None else _utc(seen_s)
    summary = NightSummary(
        night=night,
        model_id=night.model_id,
        thresholds=asdict(camera.thresholds),
        geometry=str(geometry or ""),
        unfamiliar_share=_unfamiliar_share(night, frames),
        **statistics,
        **night_pictures.keograms(night, frames, timeline),
        **night_pictures.cover(night, frames, inside_events(timeline, events)),
    )
    own_events = [
        _event_row(night, event, frames, geometry)
        for event in events
        if timeline.times_s[0] <= event.start_s <= timeline.times_s[-1]
    ]

    def save() -> None:
        # If frames came or went meanwhile, this summary is stale and another will follow.
        current = Night.objects.filter(pk=night.pk, revision=night.surveyed_revision)
        if not current.update(summarized_revision=night.surveyed_revision):
            return
        summary.save()
        night.events.all().delete()
        Event.objects.bulk_create(own_events)
        night.odd_frames().update(sky="")
        # An upsert, because bulk_update builds a CASE over every row for every column.
        Frame.objects.bulk_create(
            frames, update_conflicts=True, unique_fields=["id"], update_fields=COUNTED_FIELDS
        )

    return save


def _judged_frames(night: Night | None) -> list[Frame]:
    """Its classified frames, with label, confidence and sky state filled in."""
    if night is None:
        return []
    predicted = (
        night.sky_frames()
        .filter(predictions__model=night.model)
        .annotate(
            predicted_label=F("predictions__label"),
            predicted_confidence=F("predictions__confidence"),
        )
    )
    thresholds = night.camera.thresholds
    for frame in predicted:
        frame.label, frame.confidence = frame.predicted_label, frame.predicted_confidence
        frame.sky = sky_state(frame.label, frame.corrupt, frame.sun_and_moon, thresholds).value
    return list(predicted)


def _timeline(frames: list[Frame], camera: Camera) -> Timeline:
    times_s = np.array([frame.time.timestamp() for frame in frames])
    covered_s = covered_seconds(times_s, camera.nominal_cadence_s or camera.task.nominal_cadence_s)
    for frame, seconds in zip(frames, covered_s.tolist(), strict=True):
        frame.covered_s = seconds
    labels, skies = np.array([(frame.label, frame.sky) for frame in frames]).T
    return Timeline(times_s, covered_s, labels, skies)


def _event_row(
    night: Night, event: FoundEvent, frames: list[Frame], geometry: Geometry | None
) -> Event:
    row = Event(
        night=night,
        start=_utc(event.start_s),
        end=_utc(event.end_s),
        start_limit=event.start_limit,
        end_limit=event.end_limit,
    )
    task = night.camera.task
    if task.drifts and geometry:
        inside = (frame for frame in frames if row.start <= frame.time < row.end)
        showing = [f for f in inside if f.sky == "usable" and f.label in task.event_classes]
        times_s = np.array([frame.time.timestamp() for frame in showing])
        chosen = with_pixels(showing[index] for index in physics.frames_to_measure(times_s))
        pictures = ((frame.time.timestamp(), pixels) for frame, pixels in chosen)
        found = physics.measure(pictures, geometry.lens(night.disc), geometry.height_km)
        # An 8-bit picture has been through some curve, so its depths are not the sky's.
        linear = all(frame.bits > 8 for frame in showing)
        for name, value in vars(found if linear else replace(found, depth=None)).items():
            setattr(row, name, value)
    return row


def _unfamiliar_share(night: Night, frames: list[Frame]) -> float:
    """Of the frames taken in the dark. Daylight and broken frames are strange to any model."""
    dark = {frame.pk for frame in frames if frame.sky not in ("twilight", "corrupt")}
    strange = night.frames.filter(
        predictions__model=night.model, predictions__explanation__unfamiliar=True
    )
    return len(dark.intersection(strange.values_list("pk", flat=True))) / (len(dark) or 1)


def _utc(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)
