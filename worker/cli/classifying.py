"""`nightglow classify`: label every frame in files, as `import` would, without a database."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import TypeAlias

from classifier.models.interface import Model, open_model
from classifier.nights.wording import clock_doubt
from classifier.pipeline.classify import classify_scanned
from classifier.pipeline.geometry import Geometry, Optics
from classifier.pipeline.local_nights import Results, faults_of, skies_of, verdicts_of
from classifier.pipeline.scan import ScannedFile, ScannedFrame, nights_in
from classifier.pipeline.survey import survey_nights
from classifier.tasks import Task, Verdict
from classifier.tasks.registry import TASKS
from webapp.common.tables import write_csv
from worker.cli.files import NO_MOON_RULE, Report, scanned_files

SKY_COLUMNS = ("sky", "cloud_cover", "fault")
# The verdict that the frames reached together, then the fault, sky state and cloud cover.
Settled: TypeAlias = tuple[Verdict, str, str | None, float | None]


def run(options: Namespace) -> int:
    report = Report()
    model, _ = open_model(TASKS[options.task], options.model)
    with scanned_files(options, report) as files:
        if model.task.moon_classes and not all(f.sun_and_moon for g in files for f in g.frames):
            report.note(NO_MOON_RULE)
        write_csv(_rows(files, model, report), sys.stdout)
    return report.status


def _rows(files: list[ScannedFile], model: Model, report: Report) -> Iterator[list[object]]:
    said = ["label", "confidence", *(f"p_{name}" for name in model.task.classes)]
    said_alone = (f"own_{name}" for name in said)
    yield ["file", "frame", "time_utc", *said, "corrupt", *SKY_COLUMNS, *said_alone]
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
    for frame, (own, _) in results.items():
        verdict, fault, sky, cover = settled[frame]
        yield [
            *(frame.source.found.shown_name, frame.index, frame.time_utc),
            *(*_cells(verdict), bool(fault), sky, cover, fault, *_cells(own)),
        ]


def _cells(verdict: Verdict) -> list[object]:
    return [verdict.label, verdict.confidence, *verdict.probabilities.values()]


def _settled(
    frames: list[ScannedFrame], geometry: Geometry, results: Results, task: Task
) -> list[Settled]:
    if not frames[0].sun_and_moon:
        faults = faults_of(frames, results)
        verdicts = verdicts_of(frames, results, faults, task, task.thresholds)
        return [(v, fault, None, None) for v, fault in zip(verdicts, faults, strict=True)]
    faults, covers, states, verdicts = skies_of(frames, geometry, results, task, task.thresholds)
    return list(zip(verdicts, faults, (state.sky for state in states), covers, strict=True))
