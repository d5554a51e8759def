"""Accuracy on unseen nights against the number of labels, with the default recipes."""

from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.tools import reference, report
from classifier.bubbles.task import BUBBLES
from classifier.models.interface import Model, load_model
from classifier.simulation.airglow import AirglowNight
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.depletions import BubbleTrain
from classifier.starters import starter_path
from classifier.starters.builds import aurora_examples
from classifier.starters.builds.cards import with_interval
from classifier.training.datasets import DataSet
from classifier.training.evaluation import evaluate
from classifier.training.predicting import predict_all
from classifier.training.recipes import TrainingOptions, load_recipe
from classifier.training.rehearsal import SimulatedFrame
from classifier.training.splits import folds_by_night

STREAK_DEPTH = 0.5
COUNTS = (30, 60, 120, 250, 500)


def streaked_camera(nights: range) -> DataSet:
    """Simulate four frames a night from a camera whose dome has streaks that look like bubbles."""
    rng = np.random.default_rng(3)
    camera = SimulatedCamera(rng, 160)
    still = AirglowNight(rng, camera, BubbleTrain(rng, STREAK_DEPTH, -1, 100))
    camera.response *= 1 - still.frame(2).depletion
    frames = []
    for number in nights:
        night = AirglowNight.random(np.random.default_rng([number, 11]), camera)
        for frame in (night.frame(hours) for hours in (1.5, 3, 4.5, 6)):
            if frame.label != "unsure":
                classes = frozenset({frame.label})
                frames.append(
                    SimulatedFrame(Path("simulated"), classes, str(number), pixels=frame.pixels)
                )
    return DataSet(BUBBLES, frames)


def accuracy(model: Model, test: DataSet) -> str:
    return with_interval(evaluate(test, predict_all(test, model))[0])


def curve(pool: DataSet, test: DataSet, with_starter: bool) -> list[tuple[object, ...]]:
    """Measure accuracy as labels are added, a whole night at a time, as a person would add them."""
    recipe = load_recipe(pool.task, next(iter(pool.task.recipes)))
    turn = {
        night: place
        for place, night in enumerate(np.random.default_rng(0).permutation(np.unique(pool.nights)))
    }
    pool = replace(pool, frames=sorted(pool.frames, key=lambda frame: turn[frame.night]))
    rows: list[tuple[object, ...]] = []
    for count in COUNTS:
        training, started_s = replace(pool, frames=pool.frames[:count]), perf_counter()
        model = recipe.train(training, TrainingOptions(with_starter=with_starter))
        took = f"{perf_counter() - started_s:.0f} s"
        rows.append((len(training), len(set(training.nights)), accuracy(model, test), took))
    return rows


def main() -> None:
    header = ["Labels", "Nights", "Accuracy", "Training"]
    test, starter = (
        streaked_camera(range(1000, 1100)),
        load_model(starter_path("bubbles").read_bytes()),
    )
    rows = [(0, 0, accuracy(starter, test), ""), *curve(streaked_camera(range(170)), test, True)]
    report(f"A simulated, streaked camera: {len(test)} test frames", header, rows)

    real = aurora_examples.ny_alesund(reference())
    held_out = folds_by_night(real.nights) == 0
    rows = curve(real[~held_out], real[held_out], with_starter=False)
    report(f"Ny-Ålesund, from ImageNet weights: {held_out.sum()} test frames", header, rows)


if __name__ == "__main__":
    main()
