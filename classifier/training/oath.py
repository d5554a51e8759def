"""The Oslo Aurora THEMIS data set (Clausen and Nickisch 2018), as it is published."""

import csv
import math
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import numpy as np

from classifier.aurora.task import AURORA
from classifier.nights.calendar import night_of
from classifier.readers.stations import known_stations
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.label_tables import DataError, read_table

CREDIT = (
    "OATH: Clausen and Nickisch 2018, CC BY 4.0; THEMIS images by NASA, S. Mende and E. Donovan"
)
TRAINING_ROWS = 4077  # of each published split
FRAMES_A_NIGHT = 72  # 5,824 frames from about 81 nights
MID_ARRAY_LONGITUDE_DEG = -105.0


def find_root(folder: Path) -> Path | None:
    table = next(folder.rglob("classifications/classifications.csv"), None)
    return table.parent.parent if table else None


def open_oath(root: Path) -> DataSet:
    """Open OATH. Labels without pictures are left out, and the credit says how many remain."""
    rows = list(read_table(root / "classifications/classifications.csv", "class6", "picnum"))
    present = []
    for row_number, (place, row) in enumerate(rows):
        if not row["picnum"].isdecimal() or row["class6"] not in map(
            str, range(len(AURORA.classes))
        ):
            raise DataError(f"{place}: expected a picture number, and a class from 0 to 5")
        path = root / f"images/cropped_scaled/{int(row['picnum']):05}.png"
        if path.is_file():
            # Not class2, in which 0 is aurora: the binary answer follows from these six.
            present.append((row_number, path, AURORA.classes[int(row["class6"])]))
    if not present:
        raise DataError(f"{root} has OATH's labels, but no pictures in images/cropped_scaled")
    origins = root / "images/files_origin.csv"
    paths = [path for _, path, _ in present]
    nights = _nights(origins, paths) if origins.exists() else _runs(len(paths))
    return DataSet(
        AURORA,
        [
            LabelledFrame(path, frozenset({label}), night)
            for (_, path, label), night in zip(present, nights, strict=True)
        ],
        credit=f"{CREDIT} ({len(present)} of {len(rows)} pictures)",
        grouping="night" if origins.exists() else "run of neighbouring frames",
        published_tests=_published_tests(root, paths, [number for number, _, _ in present]),
    )


def _nights(origins: Path, paths: list[Path]) -> list[str]:
    night_by_name = {}
    with origins.open(newline="", encoding="utf-8-sig") as table:
        for row in csv.reader(table):
            try:
                site, stamp = row[0].split(maxsplit=1)
                time = datetime.strptime(stamp.partition(".")[0], "%d/%b/%Y %H:%M:%S")
            except (IndexError, ValueError):  # a header or a licence
                continue
            station = known_stations().get(site.upper())
            longitude_deg = station.longitude_deg if station else MID_ARRAY_LONGITUDE_DEG
            name = PurePosixPath(row[-1].strip()).name
            night_by_name[name] = str(night_of(time.replace(tzinfo=UTC), longitude_deg))
    if unlisted := next((path for path in paths if path.name not in night_by_name), None):
        raise DataError(f"{origins} gives no time for {unlisted.name} that could be read")
    return [night_by_name[path.name] for path in paths]


def _runs(count: int) -> list[str]:
    """Group neighbouring pictures into runs of about a night, or shorter ones in an excerpt."""
    length = min(FRAMES_A_NIGHT, math.ceil(count / 5))
    return [f"run {place // length}" for place in range(count)]


def _published_tests(
    root: Path, paths: list[Path], row_numbers: list[int]
) -> list[frozenset[Path]]:
    table = root / "classifications/train_test_split.csv"
    if not table.exists():
        return []
    try:
        splits = np.loadtxt(table, delimiter=",", ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise DataError(f"{table} is not as published: {error}") from error
    # They list rows from 0, where pictures count from 1.
    tested = (np.isin(row_numbers, split[TRAINING_ROWS:]) for split in splits)
    return [
        frozenset(path for path, test in zip(paths, mask, strict=True) if test) for mask in tested
    ]
