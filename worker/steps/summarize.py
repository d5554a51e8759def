"""Predictions -> a night's statistics, events and pictures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db.models import Exists

from classifier.bubbles import physics
from webapp.archive import counting, deletion
from webapp.archive.counting import Count
from webapp.archive.models import Event, Frame, Night, NightSummary, Prediction, Setup
from webapp.archive.pixels import with_pixels
from webapp.jobs.models import Job
from webapp.storage.database import update_rows
from worker.steps import Save
from worker.steps.night_pictures import NightPictures


class Verdict(NamedTuple):
    """Frame's columns of the same names."""

    predicted: str
    confidence: float
    event_probability: float


def run(job: Job) -> Save:
    night = Night.objects.select_related("camera").get(jobs=job)
    verdicts = _verdicts(night)
    counted = counting.count(night, {pk: verdict.predicted for pk, verdict in verdicts.items()})

    def settle() -> None:
        # If more has changed meanwhile another summary will follow, but a live night needs this.
        Night.objects.filter(pk=night.pk).update(summarized_revision=night.surveyed_revision)

    if counted is None:  # better copies have replaced them all, and the next survey will see those
        return settle
    if _awaits_reel(night):  # a summary now would leave those frames out
        return settle
    setup = night.setup()
    pictures = NightPictures(counted, np.array([verdicts[r.id].confidence for r in counted.rows]))
    highlights, pinned = pictures.highlights(), pictures.redraw_pinned()
    summary = NightSummary(
        night=night,
        model_id=night.model_id,
        geometry=setup.geometry,
        setup=setup.values | {f"disc_{name}": value for name, value in vars(night.disc).items()},
        unfamiliar_share=_unfamiliar_share(counted),
        dark_by_day=pictures.dark_by_day(),
        **pictures.keograms(),
        **pictures.cover(highlights),
    )
    events = [_measured(event, counted, setup) for event in counted.own_events()]

    def save() -> None:
        settle()
        _save_verdicts(night, verdicts)
        # Counted again under the lock: a person may have changed a label meanwhile.
        if fresh := counting.count(night):
            deletion.release_pictures(night)
            counting.save(fresh, summary, events)
            pictures.save_highlights(highlights, pinned)

    return save


def _awaits_reel(night: Night) -> bool:
    """Whether classified frames have lost their reel, which the coming survey will replace."""
    lacking = night.sky_frames().filter(reel=None, predictions__model=night.model_id)
    return Night.objects.filter(
        Exists(lacking), pk=night.pk, revision__gt=night.surveyed_revision
    ).exists()


def _verdicts(night: Night) -> dict[int, Verdict]:
    showing = night.camera.task.event_classes
    frames = night.sky_frames().exclude(reel=None)
    rows = Prediction.objects.filter(frame__in=frames, model=night.model_id).values_list(
        "frame", "label", "confidence", "probabilities"
    )
    return {
        pk: Verdict(label, confidence, round(min(1, sum(shares[name] for name in showing)), 4))
        for pk, label, confidence, shares in rows
    }


def _save_verdicts(night: Night, verdicts: dict[int, Verdict]) -> None:
    stored = {row[0]: row[1:] for row in night.frames.values_list("pk", *Verdict._fields)}
    changed = ((*verdict, pk) for pk, verdict in verdicts.items() if verdict != stored.get(pk))
    update_rows(Frame, Verdict._fields, changed)
    dropped = (("", "", "", pk) for pk, row in stored.items() if row[0] and pk not in verdicts)
    update_rows(Frame, ("predicted", "label", "sky"), dropped)


def _measured(event: Event, counted: Count, setup: Setup) -> Event:
    night, timeline = counted.night, counted.timeline
    lens, task = setup.lens(night.disc), night.camera.task
    if not (task.drifts and lens):
        return event
    start_s, end_s = event.start.timestamp(), event.end.timestamp()
    during = (timeline.times_s >= start_s) & (timeline.times_s < end_s) & timeline.usable
    showing = np.flatnonzero(during & np.isin(timeline.labels, list(task.event_classes)))
    chosen = showing[physics.frames_to_measure(timeline.times_s[showing])]
    frames = with_pixels(Frame.objects.filter(pk__in=[counted.rows[i].id for i in chosen]))
    pictures = ((frame.time.timestamp(), pixels) for frame, pixels in frames)
    found = physics.measure(pictures, lens, setup.height_km, setup.horizon_cut_deg)
    # An 8-bit picture has been through some curve, so its depths are not the sky's.
    linear = all(counted.rows[i].bits > 8 for i in showing)
    for name, value in vars(found if linear else replace(found, depth=None)).items():
        setattr(event, name, value)
    return event


def _unfamiliar_share(counted: Count) -> float:
    """Of the frames taken in the dark. Daylight and broken frames are strange to any model."""
    in_the_dark = np.flatnonzero(~np.isin(counted.timeline.skies, ["twilight", "corrupt"]))
    dark = {counted.rows[index].id for index in in_the_dark}
    strange = counted.night.frames.filter(
        predictions__model=counted.night.model_id, predictions__explanation__unfamiliar=True
    )
    return len(dark.intersection(strange.values_list("pk", flat=True))) / (len(dark) or 1)
