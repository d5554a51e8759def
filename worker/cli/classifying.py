import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

import numpy as np

from classifier.common.arrays import Array
from classifier.models.interface import Model, load_model
from classifier.models.model_file import ModelFileError
from classifier.readers import Origin
from classifier.sky.contrast import to_grey
from classifier.sky.disc_finding import find_disc
from classifier.sky.ephemeris import sun_and_moon
from classifier.sky.quality import is_corrupt
from classifier.starters import starter_path
from classifier.tasks.registry import TASKS
from webapp.common.tables import write_csv
from worker.cli.files import Report, frames_under, time_utc

BATCH_FRAMES = 64


def run(options: Namespace) -> int:
    report = Report()
    write_csv(_rows(chosen_model(options), options, report), sys.stdout)
    return report.status


def chosen_model(options: Namespace) -> Model:
    model = load_model((options.model or starter_path(options.task)).read_bytes())
    if model.task.name != options.task:
        raise ModelFileError(f"This is a model for {model.task.name}.")
    return model


def _rows(model: Model, options: Namespace, report: Report) -> Iterator[list[object]]:
    task = TASKS[options.task]
    yield [
        "file",
        "frame",
        "time_utc",
        "label",
        "confidence",
        *(f"p_{c}" for c in task.classes),
        "corrupt",
    ]
    frames = _prepared_frames(model, options, report)
    while batch := list(islice(frames, BATCH_FRAMES)):
        outputs = model.predict(np.stack([prepared for prepared, *_ in batch]))
        for (_, identity, moon_altitude_deg, corrupt), output in zip(batch, outputs, strict=True):
            verdict = task.verdict(output, moon_altitude_deg)
            yield [
                *identity,
                verdict.label,
                verdict.confidence,
                *verdict.probabilities.values(),
                corrupt,
            ]


def _prepared_frames(
    model: Model, options: Namespace, report: Report
) -> Iterator[tuple[Array, list[object], float | None, bool]]:
    shape = None
    for name, frame in frames_under(options, report):
        grey = to_grey(frame.pixels)
        # Once a file, since a folder may mix cameras.
        if frame.index == 0 or grey.shape != shape:
            disc, shape = find_disc([grey]), grey.shape
        time = time_utc(name, frame, options, report)
        moon_altitude_deg = _moon_altitude_deg(time, frame.origin)
        yield (
            model.prepare(grey, disc),
            [name, frame.index, time],
            moon_altitude_deg,
            is_corrupt(grey, disc),
        )


def _moon_altitude_deg(time: datetime | None, origin: Origin) -> float | None:
    if time is None or origin.place_deg is None:
        return None
    return sun_and_moon(time, *origin.place_deg).moon_altitude_deg
