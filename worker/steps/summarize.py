"""Predictions -> a night's statistics, events and pictures."""

from dataclasses import asdict
from datetime import UTC, datetime

import imagecodecs
import numpy as np
import safetensors.numpy
from django.db.models import F

from classifier.arrays import Array
from classifier.nights.coverage import covered_seconds
from classifier.nights.events import find_events
from classifier.nights.keogram import draw_keogram
from classifier.nights.sky_state import sky_state
from classifier.nights.statistics import inside_events, night_statistics
from classifier.nights.timeline import Timeline
from classifier.sky import display
from webapp import blobs
from webapp.archive.models import Camera, Event, Frame, Night, NightSummary
from webapp.archive.pixels import pixels_of
from webapp.jobs.models import Job
from worker.steps import Save

COUNTED_FIELDS = ["sky", "label", "confidence", "covered_s"]


def run(job: Job) -> Save:
    night = Night.objects.select_related("camera").get(jobs=job)
    camera, task = night.camera, night.camera.task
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
        **statistics,
        **_keograms(night, frames, timeline),
        **_cover(night, frames, inside_events(timeline, events)),
    )
    own_events = [
        Event(
            night=night,
            start=_utc(e.start_s),
            end=_utc(e.end_s),
            start_limit=e.start_limit,
            end_limit=e.end_limit,
        )
        for e in events
        if timeline.times_s[0] <= e.start_s <= timeline.times_s[-1]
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
        # An upsert, because bulk_update takes ten times as long over a night.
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


def _keograms(night: Night, frames: list[Frame], timeline: Timeline) -> dict[str, str]:
    cuts_by_id: dict[int, Array] = {}
    for piece in night.keogram_pieces.order_by("pk"):
        arrays = safetensors.numpy.load(blobs.read_bytes(piece.sha256))
        cuts_by_id.update(zip(arrays["frame_ids"].tolist(), arrays["cuts"], strict=True))
    cuts = np.stack([cuts_by_id[frame.pk] for frame in frames], axis=1)
    return {
        name: blobs.store_bytes(bytes(imagecodecs.png_encode(draw_keogram(cut, timeline))))
        for name, cut in zip(("vertical_keogram", "horizontal_keogram"), cuts, strict=True)
    }


def _cover(night: Night, frames: list[Frame], in_event: Array) -> dict[str, object]:
    """From the middle of the best that the night has: an event, usable sky, or any picture."""
    showing = night.camera.task.event_classes
    choices = (
        [f for f, inside in zip(frames, in_event, strict=True) if inside and f.label in showing]
        or [frame for frame in frames if frame.sky == "usable"]
        or [frame for frame in frames if not frame.corrupt]
        or frames
    )
    frame = choices[len(choices) // 2]
    picture = display.as_jpeg(display.cover_picture(pixels_of(frame), night.disc))
    return {"cover": blobs.store_bytes(picture), "cover_time": frame.time}


def _utc(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)
