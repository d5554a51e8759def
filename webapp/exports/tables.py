"""The tables of nights, frames and events.

Each takes the chosen `nights`, and `visible`, which is every night that its reader may see.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from classifier.nights.sky_state import Sky
from classifier.tasks.registry import CLASSES
from classifier.training.label_tables import DataError
from webapp.archive import events
from webapp.archive.models import Night, Station
from webapp.climatology.selection import ClimatologyFilter, Selection
from webapp.common.tables import Table
from webapp.review.tables import labels_table

Nights = QuerySet[Night]

UNUSABLE = [sky.value for sky in Sky if sky != Sky.USABLE]
THRESHOLDS = ["twilight_sun_altitude_deg", "moon_lit_fraction", "bridge_min", "shortest_event_min"]
LATER_THRESHOLDS = ["longest_cadence_min", "cloud_cover_limit"]  # an old summary may lack them
FROM_THE_STARS = ["geometry_source", "geometry_error_deg", "clock_offset_min"]
FROM_THE_FRAME_ALONE = ["own_label", "own_confidence", "own_event_probability"]


def nights_table(nights: Nights, visible: Nights) -> Table:
    statistics = ["frames", "recorded_hours", "usable_hours", "event_hours", "occurrence"]
    yield _header(
        *statistics,
        *("first_seen_utc", "last_seen_utc", "reviewed_frames", "reviewed_hours"),
        *(f"sky_{sky}_hours" for sky in UNUSABLE),
        *(f"class_{name}_hours" for name in CLASSES),
        *("latitude_deg", "longitude_deg"),
        after=["sample_frames", "too_short_hours"],
    )
    for night, first, last in _summarized(nights):
        summary = night.summary
        yield [
            *first,
            *(getattr(summary, name) for name in statistics),
            *(summary.first_seen, summary.last_seen),
            *(summary.reviewed_frames, summary.reviewed_hours),
            *(summary.sky_hours[sky] for sky in UNUSABLE),
            *(summary.class_hours.get(name) for name in CLASSES),
            *night.camera.place_deg,
            *last,
            *(summary.sample_frames, summary.too_short_hours),
        ]


def frames_table(nights: Nights, visible: Nights, reviewed_only: bool = False) -> Table:
    same_name = ["predicted", "event_probability", "covered_s"]
    same_name += ["sun_altitude_deg", "moon_altitude_deg"]
    yield _header(
        "file",
        "frame",
        "time_utc",
        "sky",
        "label",
        "confidence",
        "reviewed",
        *same_name,
        after=["usable_s", "cloud_cover", "fault", "human_label", *FROM_THE_FRAME_ALONE],
    )
    columns = ("source__name", "index", "time", "sky", "label", "confidence", "reviewed")
    later = ("cloud_cover", "fault", "review__name", *FROM_THE_FRAME_ALONE)
    for night, first, last in _summarized(nights):
        frames = night.counted_frames().filter(Q(reviewed=True) if reviewed_only else Q())
        rows = list(frames.values_list(*columns, *same_name, *later, named=True))
        for row, usable_s in zip(rows, _usable_seconds(night, rows), strict=True):
            # A person's label has no confidence.
            confidence = None if row.reviewed else row.confidence
            human_label = row.review__name if row.reviewed else None
            after = usable_s, row.cloud_cover, row.fault, human_label
            alone = (getattr(row, name) for name in FROM_THE_FRAME_ALONE)
            yield [*first, *row[:5], confidence, *row[6 : -len(later)], *last, *after, *alone]


def events_table(nights: Nights, visible: Nights) -> Table:
    same_name = ["duration_min", "start_limit", "end_limit", "after_sunset_hours"]
    same_name += ["drift_m_s", "drift_error_m_s", "depth", "width_km"]
    yield _header("start_utc", "end_utc", *same_name, "geometry")
    for night, first, last in _summarized(nights.prefetch_related("events")):
        for event in events.starting_in(night, visible):
            values = (getattr(event, name) for name in same_name)
            yield [*first, event.start, event.end, *values, night.summary.geometry, *last]


TABLES: dict[str, Callable[[Nights, Nights], Table]] = {
    "nights": nights_table,
    "frames": frames_table,
    "events": events_table,
}


def acknowledgement(nights: Nights) -> str:
    """Write the sentences that tell a paper's author whom to thank, and on what terms."""
    stations = Station.objects.filter(pk__in=nights.values("camera__station"))
    lines = [
        f"{'Simulated' if station.simulated else 'All-sky'} images from {station}"
        + (f", courtesy of {station.credit.rstrip('.')}." if station.credit else ".")
        + (f" Terms: {station.terms}" if station.terms else "")
        for station in stations
    ]
    return "\n".join([*lines, "They were classified and counted with Nightglow."])


def _usable_seconds(night: Night, frames: list[Any]) -> list[float | None]:
    if not hasattr(night, "tally"):  # The summary is older than tallies, and is being made again.
        return [None] * len(frames)
    times_s = np.array([frame.time.timestamp() for frame in frames])
    covered_s = np.array([frame.covered_s for frame in frames])
    return list(night.tally.usable_seconds(times_s, covered_s).tolist())


def _summarized(nights: Nights) -> Iterator[tuple[Night, list[object], list[object]]]:
    """Yield each night that has a summary, with the cells that begin and end its rows."""
    chosen = nights.filter(summary__isnull=False).select_related(
        "camera__station", "summary__model"
    )
    chosen = chosen.defer("summary__model__manifest")
    order = ("camera__station__code", "camera__instrument", "camera__filter", "date")
    for night in chosen.order_by(*order):
        camera, summary = night.camera, night.summary
        thresholds = (summary.thresholds[name] for name in THRESHOLDS)
        yield (
            night,
            [camera.station.code, camera.name, night.date, camera.task_name],
            [
                *(summary.model.sha256[:8], *thresholds, camera.station.simulated),
                *(summary.thresholds.get(name) for name in LATER_THRESHOLDS),
                *(getattr(summary, name) for name in FROM_THE_STARS),
            ],
        )


def _header(*columns: str, after: Sequence[str] = ()) -> list[str]:
    """Build a header. Put new columns in `after`, so that released ones keep their positions."""
    last = ["model", *THRESHOLDS, "simulated", *LATER_THRESHOLDS, *FROM_THE_STARS]
    return ["station", "camera", "night", "task", *columns, *last, *after]


def build_table(
    name: str, form: ClimatologyFilter, visible: QuerySet[Night]
) -> tuple[Table, dict[str, str]]:
    """Return the named table for the matching nights, and the attributes for a netCDF file."""
    nights, reviewed_only = form.narrow(visible), form.cleaned_data["reviewed_only"]
    if reviewed_only and name in ("nights", "events"):
        raise DataError(
            f"Only a climatology and frames can be limited to reviewed frames, not {name}."
        )
    if name == "climatology":
        selection = Selection.of(form, visible)
        table, nights = selection.table(), selection.nights
    elif name == "frames":
        table = frames_table(nights, visible, reviewed_only)
    else:
        table = labels_table(nights) if name == "labels" else TABLES[name](nights, visible)
    return table, {"acknowledgement": acknowledgement(nights)}
