"""From a night's labels to its saved statistics.

It decodes nothing, so a page can do it the moment that a person changes a label.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from django.db import transaction

from classifier.common.arrays import Array
from classifier.nights.counting import CountedFrames, count_frames
from classifier.nights.keogram import time_axis_s
from classifier.nights.sky_state import sky_state
from classifier.nights.statistics import night_statistics
from classifier.nights.tally import Spans, local_clock, tally
from classifier.sky.ephemeris import SunAndMoon, hours_since_sunset
from classifier.tasks import OR
from webapp.archive.models import Event, Frame, Night, NightSummary, NightTally, Prediction
from webapp.storage.database import update_rows

COUNTED = ("label", "sky", "reviewed", "covered_s")
PHYSICS = ("drift_m_s", "drift_error_m_s", "drift_series", "depth", "width_km")


@dataclass(frozen=True)
class Count(CountedFrames):
    night: Night
    rows: list[Any]  # its frames, as they are stored
    reviewed: Array

    def own_events(self) -> list[Event]:
        first_s, last_s = self.timeline.times_s[[0, -1]]
        place_deg = self.night.camera.place_deg
        return [
            Event(
                night=self.night,
                start=utc(event.start_s),
                end=utc(event.end_s),
                start_limit=event.start_limit,
                end_limit=event.end_limit,
                after_sunset_hours=hours_since_sunset(utc(event.start_s), *place_deg),
            )
            for event in self.events
            if first_s <= event.start_s <= last_s
        ]


def count(night: Night, predicted: Mapping[int, str] | None = None) -> Count | None:
    """From the predictions on its frames, or from others by frame id. None without any."""
    rows, own = _judged(night, predicted)
    if not rows:
        return None
    before, after = (_judged(n)[1] if n else [] for n in (night.adjoining(-1), night.adjoining(1)))
    times_s, labels, skies, reviewed = map(np.array, zip(*before, *own, *after, strict=True))
    together = count_frames(times_s, labels, skies, night.camera.task, night.setup().thresholds)
    tonight = slice(len(before), len(before) + len(own))
    return Count(**vars(together[tonight]), night=night, rows=rows, reviewed=reviewed[tonight])


def save(counted: Count, summary: NightSummary, measured: Iterable[Event]) -> None:
    """Use with the night locked. An event that is as it was in `measured` keeps its physics."""
    night, timeline, task = counted.night, counted.timeline, counted.night.camera.task
    setup = night.setup()
    statistics = asdict(night_statistics(counted, task))
    for name in ("first_seen", "last_seen"):
        seen_s = statistics.pop(f"{name}_s")
        statistics[name] = None if seen_s is None else utc(seen_s)
    for name, value in statistics.items():
        setattr(summary, name, value)
    summary.thresholds = asdict(setup.thresholds)
    summary.start, summary.end = map(utc, time_axis_s(timeline))
    summary.reviewed_frames = int(counted.reviewed.sum())
    summary.reviewed_hours = float(timeline.covered_s[counted.reviewed].sum() / 3600)
    summary.save()

    clock = local_clock(
        night.date, night.camera.place_deg, setup.height_km if task.magnetic_time else None
    )
    spans = Spans.of(counted, counted.reviewed, task, clock)
    NightTally(night=night, hours=tally([spans], task).tobytes(), spans=spans.to_bytes()).save()
    _save_events(counted, list(measured))
    _save_frames(counted)


@transaction.atomic
def recount(night_id: int) -> None:
    """After its labels changed. A worker follows with the pictures and the drift."""
    night = Night.objects.select_for_update(no_key=True).get(pk=night_id)
    if hasattr(night, "summary") and (counted := count(night)):
        save(counted, night.summary, night.events.all())
    Night.objects.filter(pk=night_id).mark_changed()


def utc(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)


def _judged(
    night: Night, predicted: Mapping[int, str] | None = None
) -> tuple[list[Any], list[tuple[float, str, str, bool]]]:
    """Its classified frames; and the time, label, sky and review state of each."""
    heavens = ("sun_altitude_deg", "moon_altitude_deg", "moon_lit_fraction")
    columns = ("id", "time", "bits", "predicted", "corrupt", "review__name", *heavens, *COUNTED)
    thresholds, classes = night.setup().thresholds, night.camera.task.classes
    settled = _likeliest_in_sets(night)
    rows, judged = [], []
    for row in night.frames.order_by("time").values_list(*columns, named=True):
        if label := row.predicted if predicted is None else predicted.get(row.id):
            said = settled.get(row.id, row.review__name)
            reviewed = said in classes
            label = said if reviewed else label
            above = SunAndMoon(row.sun_altitude_deg, row.moon_altitude_deg, row.moon_lit_fraction)
            sky = sky_state(label, row.corrupt, above, thresholds, night.camera.task).value
            rows.append(row)
            judged.append((row.time.timestamp(), label, sky, reviewed))
    return rows, judged


def _likeliest_in_sets(night: Night) -> dict[int, str]:
    """Where a person said `cloudy or moon`, the model chooses between those."""
    vague = Prediction.objects.filter(frame__night=night, frame__review__name__contains=OR)
    rows = vague.order_by("pk").values_list("frame", "frame__review__name", "probabilities")
    return {pk: max(name.split(OR), key=shares.get) for pk, name, shares in rows}


def _save_events(counted: Count, measured: list[Event]) -> None:
    twins = {(event.start, event.end): event for event in measured}
    events = counted.own_events()
    for event in events:
        for name in PHYSICS:
            setattr(event, name, getattr(twins.get((event.start, event.end), event), name))
    counted.night.events.all().delete()
    Event.objects.bulk_create(events)


def _save_frames(counted: Count) -> None:
    timeline = counted.timeline
    columns = timeline.labels, timeline.skies, counted.reviewed, timeline.covered_s
    fresh = zip(*(column.tolist() for column in columns), strict=True)
    changed = [
        (*values, row.id)
        for row, values in zip(counted.rows, fresh, strict=True)
        if values != row[-len(COUNTED) :]
    ]
    update_rows(Frame, COUNTED, changed)
    if changed:  # events may now run on into the nights beside it, or no longer
        Night.objects.filter(pk__in=counted.night.adjoining_ids()).mark_changed()
