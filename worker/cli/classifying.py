"""`nightglow classify`: label every frame in files, as `import` would, without a database."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import TypeAlias

from classifier.models.interface import Model, open_model
from classifier.nights.wording import clock_doubt
from classifier.pipeline.classify import classify_scanned
from classifier.pipeline.geometry import Geometry, Optics
from classifier.pipeline.local_nights import Results, faults_of, skies_of
from classifier.pipeline.scan import ScannedFile, ScannedFrame, nights_in
from classifier.pipeline.survey import survey_nights
from classifier.tasks import Task
from classifier.tasks.registry import TASKS
from webapp.common.tables import write_csv
from worker.cli.files import NO_MOON_RULE, Report, scanned_files

SKY_COLUMNS = ("sky", "cloud_cover", "fault")
Settled: TypeAlias = tuple[str, str | None, float | None]  # fault, sky state and cloud cover


def run(options: Namespace) -> int:
    report = Report()
    model, _ = open_model(TASKS[options.task], options.model)
    with scanned_files(options, report) as files:
        if model.task.moon_classes and not all(f.sun_and_moon for g in files for f in g.frames):
            report.note(NO_MOON_RULE)
        write_csv(_rows(files, model, report), sys.stdout)
    return report.status


def _rows(files: list[ScannedFile], model: Model, report: Report) -> Iterator[list[object]]:
    shares = (f"p_{name}" for name in model.task.classes)
    yield ["file", "frame", "time_utc", "label", "confidence", *shares, "corrupt", *SKY_COLUMNS]
    nights = nights_in(files)
    geometries = survey_nights(nights, Optics())
    in_order = {frame: geometries[frame] for file in files for frame in file.frames}
    results = {frame: (v, looks) for frame, v, looks in classify_scanned(in_order, model)}
    settled: dict[ScannedFrame, Settled] = {}
    for night in nights:
        for sized in night.of_each_size():
            geometry, copies = geometries[sized[0]], set(night.copies)
            # A second copy of a frame is judged alone, or it would look like a frozen camera.
            for frames in (
                [f for f in sized if f not in copies],
                *([f] for f in sized if f in copies),
            ):
                settled |= zip(frames, _settled(frames, geometry, results, model.task), strict=True)
            if offset_min := geometry.clock_offset_min:
                report.note(f"In the night of {night.date}, {clock_doubt(offset_min)}.")
    for frame, (verdict, _) in results.items():
        fault, sky, cover = settled[frame]
        yield [
            *(frame.source.found.shown_name, frame.index, frame.time_utc),
            *(verdict.label, verdict.confidence, *verdict.probabilities.values(), bool(fault)),
            *(sky, cover, fault),
        ]


def _settled(
    frames: list[ScannedFrame], geometry: Geometry, results: Results, task: Task
) -> list[Settled]:
    if not frames[0].sun_and_moon:
        return [(fault, None, None) for fault in faults_of(frames, results)]
    faults, covers, states = skies_of(frames, geometry, results, task, task.thresholds)
    return list(zip(faults, (state.sky for state in states), covers, strict=True))
