"""Labels as CSV, in and out."""

from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import Any

from django.db.models import QuerySet

from classifier.readers.names import parse_name
from classifier.tasks import TASKS
from classifier.training.label_tables import DataError, parse_file, parse_index, read_table
from webapp.accounts.models import User
from webapp.archive.models import Label, Night
from webapp.review import labelling
from webapp.tables import Table

MAX_ROWS = 200_000


def labels_table(nights: QuerySet[Night]) -> Table:
    yield ["file", "frame", "label", "night", "station", "time_utc", "author", "labelled_utc"]
    labels = Label.objects.filter(frame__night__in=nights)
    yield from labels.order_by("frame__night", "frame__time").values_list(
        *("source__name", "index", "name", "frame__night__date"),
        *("frame__night__camera__station__code", "frame__time", "author__username", "made_at"),
    )


def import_labels(user: User, table: Path) -> int:
    """All of its rows or none. Returns how many labels changed; raises DataError."""
    rows = [(place, row) for place, row in read_table(table, "file", "label") if row["label"]]
    if not 0 < len(rows) <= MAX_ROWS:
        raise DataError(f"{table.name} has {len(rows):,} labels; it takes 1 to {MAX_ROWS:,}")
    candidates = _frames_by_name(user, {_base(parse_file(row["file"])) for _, row in rows})
    names: dict[int, str] = {}
    changed = {}
    for place, row in rows:
        frame = _frame_for(place, row, candidates[_base(parse_file(row["file"]))])
        name = labelling.label_name(row["label"], TASKS[frame.night__camera__task_name], place)
        if names.setdefault(frame.pk, name) != name:
            raise DataError(f"{place}: an earlier row calls this frame {names[frame.pk]}")
        if name != frame.review__name:  # or the label would change hands
            changed[frame.pk] = name
    labelling.give(user, changed)
    return len(changed)


def _base(name: str) -> str:
    return PurePosixPath(name).name.lower()


def _frames_by_name(user: User, wanted: set[str]) -> dict[str, list[Any]]:
    camera = ("night__camera__task_name", "night__camera__station__code")
    columns = ("pk", "source__name", "index", "time", "night__date", "review__name", *camera)
    found = defaultdict(list)
    for frame in labelling.editable_frames(user).values_list(*columns, named=True).iterator():
        if (name := frame.source__name.rpartition("/")[2].lower()) in wanted:
            found[name].append(frame)
    return found


def _frame_for(place: str, row: dict[str, str], namesakes: list[Any]) -> Any:
    path, index = parse_file(row["file"]), parse_index(row.get("frame", ""), place)
    station = row.get("station", "").upper()
    frames = [
        frame
        for frame in namesakes
        if index in (None, frame.index) and station in ("", frame.night__camera__station__code)
    ]
    with suppress(ValueError):
        if (time := datetime.fromisoformat(row.get("time_utc", ""))).tzinfo:
            frames = [frame for frame in frames if abs(frame.time - time) < timedelta(seconds=1)]
    with suppress(ValueError):
        # A name without a time may be used again every night.
        night = date.fromisoformat(row.get("night", ""))
        if parse_name(path).time is None and not row.get("time_utc"):
            frames = [frame for frame in frames if frame.night__date == night]
    # Folders matter only where they tell namesakes apart.
    frames = [f for f in frames if f"/{f.source__name}".endswith(f"/{path}")] or frames
    if not frames:
        when = ", at that row's station and time" if namesakes else ""
        which = "" if index is None else f"frame {index} of "
        raise DataError(f"{place}: {which}{path} is in none of your nights{when}")
    if len(frames) > 1:
        raise DataError(
            f"{place}: {path} could be {len(frames)} frames. "
            "Add its folder, or a column `frame` (from 0), `station` or `time_utc`"
        )
    return frames[0]
