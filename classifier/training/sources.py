"""Opening labelled data: a labels CSV, a folder of class folders or OATH, or an archive of one."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date
from pathlib import Path
from typing import IO

from classifier.aurora.task import AURORA
from classifier.nights.calendar import night_of
from classifier.readers import UnreadableFileError
from classifier.readers.archives import Allowance, is_archive, members, plain_parts
from classifier.readers.names import STRAY
from classifier.tasks import Task
from classifier.training import oath
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.label_tables import (
    DataError,
    parse_file,
    parse_index,
    parse_label,
    read_human_labels,
)

# Without a longitude, a night ends at a pause this long.
NIGHT_BREAK_HOURS = 6


@contextmanager
def open_data(path: Path, task: Task) -> Iterator[DataSet]:
    """Raises DataError. A frame's night is empty where nothing tells it."""
    if not path.exists():
        raise DataError(f"{path} does not exist")
    with tempfile.TemporaryDirectory() as folder:
        if path.is_file() and _unpack(path, Path(folder)):
            yield open_copy(Path(folder), task)
        else:
            yield _open(path, task)


def copy_into(folder: Path, name: str, stream: IO[bytes]) -> None:
    """Whatever the name says, the file stays inside the folder."""
    path = folder.joinpath(*plain_parts(name))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise DataError(f"{name} is the name of both a file and a folder") from error


def open_copy(folder: Path, task: Task) -> DataSet:
    """A scratch folder of someone else's files, whose table may not point outside it."""
    root = folder
    while (
        len(inside := [p for p in root.iterdir() if p.name[0] != "." and p.name != "__MACOSX"]) == 1
    ):
        if inside[0].is_file() and _unpack(inside[0], folder / ".unpacked"):
            root = folder / ".unpacked"
        elif inside[0].is_dir() and inside[0].name.lower() not in task.classes:
            root = inside[0]
        else:
            break
    try:
        data = _open(root, task, within=folder)
    except DataError as error:
        raise DataError(str(error).replace(f"{folder}/", "").replace(".unpacked/", "")) from error
    return data


def _unpack(path: Path, folder: Path) -> bool:
    """False if it is no archive."""
    with path.open("rb") as stream:
        if not is_archive(path.name, stream):
            return False
        try:
            for member in members(path.name, stream, Allowance()):
                if member.stream is None:
                    raise DataError(f"{member.name}: {member.problem}")
                copy_into(folder, member.name, member.stream)
        except UnreadableFileError as error:
            raise DataError(f"{path.name} cannot be unpacked: {error}") from error
    return True


def _open(path: Path, task: Task, within: Path | None = None) -> DataSet:
    if root := oath.find_root(path):
        if task != AURORA:
            raise DataError(f"{path} is OATH, which has no {task.subject}")
        return oath.open_oath(root)
    tables = sorted(path.glob("[Ll][Aa][Bb][Ee][Ll]*.[Cc][Ss][Vv]")) if path.is_dir() else [path]
    tables = [table for table in tables if table.name.lower() == "labels.csv"] or tables
    if len(tables) > 1:
        raise DataError(f"{path} has {len(tables)} tables of labels. Name the right one labels.csv")
    frames = _from_table(tables[0], task, within) if tables else _from_folders(path, task)
    unique: dict[tuple[Path, int], LabelledFrame] = {}
    for frame in frames:
        first = unique.setdefault((frame.path.resolve(), frame.index), frame)
        if first.classes != frame.classes:
            raise DataError(f"{frame.path} is labelled both {first.label} and {frame.label}")
    if not unique:
        raise DataError(f"{path} has no labelled frames")
    credit = path.resolve().name
    return DataSet(task, _with_nights([unique[key] for key in sorted(unique)]), credit)


def _from_table(table: Path, task: Task, within: Path | None) -> Iterator[LabelledFrame]:
    for place, row in read_human_labels(table).rows:
        if classes := parse_label(row["label"], task, place):
            path = table.parent / parse_file(row["file"])
            outside = within and not path.resolve().is_relative_to(within.resolve())
            if outside or not path.is_file():
                raise DataError(f"{place}: there is no file {path}")
            index = parse_index(row.get("frame", ""), place) or 0
            yield LabelledFrame(path, classes, row.get("night", "").lower(), index)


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
        if raw.time and raw.time.tzinfo and raw.origin.place_deg:
            nights[place] = night_of(raw.time, raw.origin.place_deg[1])
        elif raw.time:
            unplaced.append((raw.time.replace(tzinfo=raw.time.tzinfo or UTC), place))
    previous = None
    for time, place in sorted(unplaced):
        if previous is None or (time - previous).total_seconds() > NIGHT_BREAK_HOURS * 3600:
            night = time.date()
        nights[place], previous = night, time
    # Stations share a night's name on purpose: neighbours see the same sky.
    return [replace(frame, night=str(nights.get(place, ""))) for place, frame in enumerate(frames)]
