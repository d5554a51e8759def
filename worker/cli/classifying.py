"""`nightglow classify`: label every frame in files, as `import` would, without a database."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from classifier.models.interface import Model, open_model
from classifier.pipeline.classify import classify_scanned
from classifier.pipeline.scan import ScannedFile, ScannedFrame, nights_in
from classifier.pipeline.survey import Geometry, Optics, survey_each_size
from classifier.tasks.registry import TASKS
from webapp.common.tables import write_csv
from worker.cli.files import NO_MOON_RULE, Report, scanned_files


def run(options: Namespace) -> int:
    report = Report()
    model, _ = open_model(TASKS[options.task], options.model)
    with scanned_files(options, report) as files:
        if model.task.moon_classes and not all(f.sun_and_moon for g in files for f in g.frames):
            report.note(NO_MOON_RULE)
        write_csv(_rows(files, model), sys.stdout)
    return report.status


def _rows(files: list[ScannedFile], model: Model) -> Iterator[list[object]]:
    shares = (f"p_{name}" for name in model.task.classes)
    yield ["file", "frame", "time_utc", "label", "confidence", *shares, "corrupt"]
    geometries: dict[ScannedFrame, Geometry] = {}
    for night in nights_in(files):
        geometries |= survey_each_size(night, Optics())
    in_order = {frame: geometries[frame] for file in files for frame in file.frames}
    for frame, verdict, looks in classify_scanned(in_order, model):
        yield [
            *(frame.source.found.shown_name, frame.index, frame.time_utc),
            *(verdict.label, verdict.confidence, *verdict.probabilities.values(), looks.corrupt),
        ]
