"""The archive's tables. Each yields its header, then its rows."""

from collections.abc import Callable, Iterator
from dataclasses import fields

from django.db.models import QuerySet

from classifier.nights.sky_state import Sky
from classifier.tasks import TASKS, Thresholds
from webapp.archive.models import Night

Table = Iterator[list[object]]

NIGHT_COLUMNS = ["station", "camera", "night", "task"]
CLASSES = list(dict.fromkeys(name for task in TASKS.values() for name in task.classes))
UNUSABLE = [sky.value for sky in Sky if sky != Sky.USABLE]
THRESHOLDS = [field.name for field in fields(Thresholds)]


def nights_table(nights: QuerySet[Night]) -> Table:
    statistics = ["frames", "recorded_hours", "usable_hours", "event_hours", "occurrence"]
    yield _header(
        *statistics,
        "first_seen_utc",
        "last_seen_utc",
        *(f"sky_{sky}_hours" for sky in UNUSABLE),
        *(f"class_{name}_hours" for name in CLASSES),
    )
    for night in _summarized(nights):
        summary = night.summary
        yield _row(
            night,
            *(getattr(summary, name) for name in statistics),
            summary.first_seen,
            summary.last_seen,
            *(summary.sky_hours[sky] for sky in UNUSABLE),
            *(summary.class_hours.get(name) for name in CLASSES),
        )


def frames_table(nights: QuerySet[Night]) -> Table:
    same_name = ["sky", "label", "confidence", "covered_s", "sun_altitude_deg", "moon_altitude_deg"]
    yield _header("file", "frame", "time_utc", *same_name)
    for night in _summarized(nights):
        counted = night.frames.exclude(sky="").order_by("time")
        for values in counted.values_list("source__name", "index", "time", *same_name):
            yield _row(night, *values)


def events_table(nights: QuerySet[Night]) -> Table:
    same_name = [
        "duration_min",
        "start_limit",
        "end_limit",
        "drift_m_s",
        "drift_error_m_s",
        "depth",
        "width_km",
    ]
    yield _header("start_utc", "end_utc", *same_name, "geometry")
    for night in _summarized(nights):
        for event in night.events.all():
            values = (getattr(event, name) for name in same_name)
            yield _row(night, event.start, event.end, *values, night.summary.geometry)


TABLES: dict[str, Callable[[QuerySet[Night]], Table]] = {
    "nights": nights_table,
    "frames": frames_table,
    "events": events_table,
}


def _summarized(nights: QuerySet[Night]) -> QuerySet[Night]:
    return (
        nights.filter(summary__isnull=False)
        .select_related("camera__station", "summary__model")
        .order_by("camera__station__code", "camera__instrument", "camera__filter", "date")
    )


def _header(*columns: str) -> list[object]:
    return [*NIGHT_COLUMNS, *columns, "model", *THRESHOLDS, "simulated"]


def _row(night: Night, *values: object) -> list[object]:
    camera, summary = night.camera, night.summary
    return [
        *(camera.station.code, camera.name, night.date, camera.task_name),
        *values,
        summary.model.sha256[:8],
        *(summary.thresholds[name] for name in THRESHOLDS),
        camera.station.simulated,
    ]
