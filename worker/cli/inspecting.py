"""`nightglow inspect`: list the frames in files."""

import sys
from argparse import Namespace

import numpy as np

from classifier.pipeline.local_files import FoundFile
from classifier.readers import RawFrame
from webapp.common.tables import write_csv
from worker.cli.files import Report, scanned_files

COLUMNS = (
    "file,frame,network,station,filter,time_utc,height,width,dtype,min,max,channels,clock_time"
)


def run(options: Namespace) -> int:
    report = Report()
    described: dict[tuple[FoundFile, int], tuple[list[object], list[object]]] = {}

    def describe(file: FoundFile, frame: RawFrame) -> None:
        origin, pixels = frame.origin, np.atleast_3d(frame.pixels)
        counts = pixels[np.isfinite(pixels)]
        extremes = (counts.min(), counts.max()) if counts.size else (None, None)
        described[file, frame.index] = (
            [file.shown_name, frame.index, origin.network, origin.station, origin.filter],
            [*pixels.shape[:2], pixels.dtype.name, *extremes, pixels.shape[2]],
        )

    rows: list[list[object]] = [[*COLUMNS.split(",")]]
    with scanned_files(options, report, describe) as files:
        for frame in (frame for file in files for frame in file.frames):
            source, picture = described[frame.source.found, frame.index]
            clock_time = frame.clock_time and frame.clock_time.replace(tzinfo=None)
            rows.append([*source, frame.time_utc, *picture, clock_time])
    write_csv(rows, sys.stdout)
    return report.status
