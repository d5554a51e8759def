"""`nightglow calibrate`: fit each camera's nights to the stars, without a database."""

import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from classifier.nights.calendar import night_of
from classifier.nights.wording import camera_name
from classifier.pipeline.geometry import Optics
from classifier.pipeline.scan import ScannedFile, ScannedFrame, nights_in
from classifier.pipeline.survey import survey_nights
from classifier.sky.stars.history import Calibration
from webapp.common.tables import write_csv
from worker.cli.files import Report, scanned_files

FIT_COLUMNS = (
    *("north_deg", "mirrored", "zenith_x_px", "zenith_y_px", "px_per_deg"),
    *("stars", "rms_deg", "clock_offset_min"),
)
NO_PLACE = "Some files are from an unknown place. Give --latitude and --longitude."
NO_TIME = "Some frames have no time. Give --start-time and --cadence, or --date-order."


def run(options: Namespace) -> int:
    report = Report()
    options.clock_zone = options.clock_zone or "UTC"  # the offset then says what the zone is
    with scanned_files(options, report) as files:
        write_csv(_rows([file for file in files if not file.contents.dark], report), sys.stdout)
    return report.status


def _rows(files: list[ScannedFile], report: Report) -> Iterator[list[object]]:
    yield ["station", "camera", "night", *FIT_COLUMNS]
    nights = nights_in(files)
    geometries = survey_nights(nights, Optics())
    # A wrong clock may have cut a night in two, so nights are named by the times that stars show.
    by_night: dict[tuple[str, date | None], list[ScannedFrame]] = defaultdict(list)
    for night in nights:
        for frame in (frames[0] for frames in night.of_each_size()):
            day, stars = night.date, geometries[frame].calibration
            if stars:
                offset = timedelta(minutes=stars.sightlines.clock_offset_min)
                day = night_of(frame.time + offset, stars.sightlines.place_deg[1])
            by_night[frame.source.camera, day].append(frame)
            if not frame.sun_and_moon:
                report.note(NO_PLACE if frame.time_utc else NO_TIME)
                report.status = 1
    for (_, day), frames in by_night.items():
        origin = frames[0].source.contents.origin
        fits = (geometries[frame].calibration for frame in frames)
        best = max((f for f in fits if f and f.stars and f.certain), key=_stars, default=None)
        cells = _cells(best) if best else [None] * len(FIT_COLUMNS)
        yield [origin.station, camera_name(origin.instrument, origin.filter), day, *cells]


def _stars(fit: Calibration) -> int:
    return fit.stars


def _cells(fit: Calibration) -> list[object]:
    lens = fit.sightlines.lens
    return [
        *(round(lens.north_deg, 2) % 360, lens.mirrored),
        *(round(px, 2) for px in lens.zenith_px),
        *(round(lens.px_per_deg, 3), fit.stars, round(fit.rms_deg, 2), fit.clock_offset_min),
    ]
