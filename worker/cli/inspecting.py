import sys
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from webapp.common.tables import write_csv
from worker.cli.files import Report, clock_time, frames_under, time_utc

COLUMNS = (
    "file,frame,network,station,filter,time_utc,height,width,dtype,min,max,channels,clock_time"
)


def run(options: Namespace) -> int:
    report = Report()
    write_csv(_rows(options, report), sys.stdout)
    return report.status


def _rows(options: Namespace, report: Report) -> Iterator[list[object]]:
    yield [*COLUMNS.split(",")]
    for name, frame in frames_under(options, report):
        origin, pixels = frame.origin, np.atleast_3d(frame.pixels)
        counts = pixels[np.isfinite(pixels)]
        yield [
            *(name, frame.index, origin.network, origin.station, origin.filter),
            time_utc(name, frame, options, report),
            *(*pixels.shape[:2], pixels.dtype.name),
            *((counts.min(), counts.max()) if counts.size else (None, None)),
            pixels.shape[2],
            (time := clock_time(frame, options.date_order)) and time.replace(tzinfo=None),
        ]
