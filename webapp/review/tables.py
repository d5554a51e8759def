"""Exporting labels as CSV, and matching an uploaded table's rows to frames."""

import tempfile
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from classifier.readers.names import parse_name
from classifier.tasks.registry import TASKS
from classifier.training.label_tables import DataError, parse_file, parse_index, read_human_labels
from webapp.accounts.models import User
from webapp.archive.models import Label, Night
from webapp.common.tables import Table
from webapp.review import labelling
from webapp.review.importing import TableRow
from webapp.review.models import TableImport

MAX_ROWS = 200_000
MAX_TABLE_BYTES = 50 << 20


def labels_table(nights: QuerySet[Night]) -> Table:
    yield ["file", "frame", "label", "night", "station", "time_utc", "author", "labelled_utc"]
    labels = Label.objects.filter(frame__night__in=nights)
    yield from labels.order_by("frame__night", "frame__time").values_list(
        *("source__name", "index", "name", "frame__night__date"),
        *("frame__night__camera__station__code", "frame__time", "author__username", "made_at"),
    )


def read_upload(user: User, file: "UploadedFile[bytes] | None") -> TableImport:
    """Match each row to a frame, and save nothing. Raise DataError if any row is wrong."""
    if file is None or (file.size or 0) > MAX_TABLE_BYTES:
        raise DataError("Choose a CSV file of up to 50 MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "The table")
        path.write_bytes(file.read())
        table = read_human_labels(path)
    rows = _match(user, [(place, row) for place, row in table.rows if row["label"]])
    return TableImport(author=user, title=file.name or "", rows=rows, predictions=table.predictions)


def _match(user: User, rows: list[tuple[str, dict[str, str]]]) -> list[TableRow]:
    if not 0 < len(rows) <= MAX_ROWS:
        raise DataError(f"The table has {len(rows):,} labels; it takes 1 to {MAX_ROWS:,}")
    candidates = _frames_by_name(user, {_base(parse_file(row["file"])) for _, row in rows})
    matched: dict[int, TableRow] = {}
    for place, row in rows:
        frame = _frame_for(place, row, candidates[_base(parse_file(row["file"]))])
        name = labelling.label_name(row["label"], TASKS[frame.night__camera__task_name], place)
        labelled_at = _parse_time(row.get("labelled_utc", ""))
        from_frames_table = "reviewed" in row and "predicted" in row
        new = TableRow(
            frame.pk,
            name,
            labelled_at=labelled_at.isoformat() if labelled_at else "",
            from_frames_table=from_frames_table,
            may_be_pick=from_frames_table and not row.get("human_label"),
        )
        if (first := matched.setdefault(frame.pk, new)).name != name:
            raise DataError(f"{place}: an earlier row calls this frame {first.name}")
    return list(matched.values())


def _parse_time(text: str) -> datetime | None:
    """Parse an ISO time with a zone, as exports write it. Return None for any other text."""
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(text)).tzinfo:
            return time.astimezone(UTC)
    return None


def _base(name: str) -> str:
    return PurePosixPath(name).name.lower()


def _frames_by_name(user: User, wanted: set[str]) -> dict[str, list[Any]]:
    camera = ("night__camera__task_name", "night__camera__station__code")
    columns = ("pk", "source__name", "index", "time", "night__date", *camera)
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
    if time := _parse_time(row.get("time_utc", "")):
        frames = [frame for frame in frames if abs(frame.time - time) < timedelta(seconds=1)]
    with suppress(ValueError):
        # A name without a time may be used again every night.
        night = date.fromisoformat(row.get("night", ""))
        if parse_name(path).time is None and not row.get("time_utc"):
            frames = [frame for frame in frames if frame.night__date == night]
    # Folders matter only where they distinguish files that have the same name.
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
