"""Opening labelled data: a labels CSV, a folder of class folders or OATH, or a tarball of one."""

import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date
from pathlib import Path

from classifier.nights.calendar import night_of
from classifier.readers.names import STRAY
from classifier.readers.stations import known_stations
from classifier.tasks import AURORA, Task
from classifier.training import oath
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.label_tables import DataError, parse_label, read_table

# Without a longitude, a night ends at a pause this long.
NIGHT_BREAK_HOURS = 6


@contextmanager
def open_data(path: Path, task: Task) -> Iterator[DataSet]:
    """Raises DataError. A frame's night is empty where nothing tells it."""
    if not path.exists():
        raise DataError(f"{path} does not exist")
    if path.is_dir() or not {".tar", ".tgz"} & set(path.suffixes):
        yield _open(path, task)
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise DataError(f"{path} cannot be unpacked: {error}") from error
        inside = list(Path(folder).iterdir())
        yield _open(inside[0] if len(inside) == 1 else Path(folder), task)


def _open(path: Path, task: Task) -> DataSet:
    if root := oath.find_root(path):
        if task != AURORA:
            raise DataError(f"{path} is OATH, which has no {task.subject}")
        return oath.open_oath(root)
    table = path / "labels.csv" if path.is_dir() else path
    frames = _from_table(table, task) if table.is_file() else _from_folders(path, task)
    unique: dict[tuple[Path, int], LabelledFrame] = {}
    for frame in frames:
        first = unique.setdefault((frame.path.resolve(), frame.index), frame)
        if first.classes != frame.classes:
            raise DataError(f"{frame.path} is labelled both {first.label} and {frame.label}")
    if not unique:
        raise DataError(f"{path} has no labelled frames")
    return DataSet(task, _with_nights([unique[key] for key in sorted(unique)]))


def _from_table(table: Path, task: Task) -> Iterator[LabelledFrame]:
    for place, row in read_table(table, "file", "label"):
        if classes := parse_label(row["label"], task, place):
            path, index = table.parent / row["file"].replace("\\", "/"), row.get("frame") or "0"
            if not path.is_file():
                raise DataError(f"{place}: there is no file {path}")
            if not index.isdecimal():
                raise DataError(f"{place}: the frame {index!r} is not a whole number")
            yield LabelledFrame(path, classes, row.get("night", "").lower(), int(index))


def _from_folders(root: Path, task: Task) -> Iterator[LabelledFrame]:
    for path in sorted(root.rglob("*")):
        parts = path.relative_to(root).parts
        if (
            path.is_file()
            and len(parts) > 1
            and not any(map(STRAY.search, ["/".join(parts), *parts]))
        ):
            classes = parse_label(parts[0], task, f"The folder {root / parts[0]}")
            if classes:
                yield LabelledFrame(path, classes, night="")


def _with_nights(frames: list[LabelledFrame]) -> list[LabelledFrame]:
    """From their own times, unless the table named a night for every one."""
    if all(frame.night for frame in frames):
        return frames
    if any(frame.night for frame in frames):
        unnamed = next(frame for frame in frames if not frame.night)
        raise DataError(f"{unnamed.path} has no night. Fill that column for every row, or for none")
    nights: dict[int, date] = {}
    unplaced = []
    for place, frame in enumerate(frames):
        raw = frame.read()
        station = known_stations().get(raw.origin.station, raw.origin)
        if raw.time and raw.time.tzinfo and station.longitude_deg is not None:
            nights[place] = night_of(raw.time, station.longitude_deg)
        elif raw.time:
            unplaced.append((raw.time.replace(tzinfo=raw.time.tzinfo or UTC), place))
    previous = None
    for time, place in sorted(unplaced):
        if previous is None or (time - previous).total_seconds() > NIGHT_BREAK_HOURS * 3600:
            night = time.date()
        nights[place], previous = night, time
    # Stations share a night's name on purpose: neighbours see the same sky.
    return [replace(frame, night=str(nights.get(place, ""))) for place, frame in enumerate(frames)]
