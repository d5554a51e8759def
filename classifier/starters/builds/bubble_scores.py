"""The measurements on the bubble starter's card."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import ndimage

from classifier.bubbles import physics
from classifier.bubbles.task import BUBBLES
from classifier.common.arrays import Array
from classifier.models.interface import Model
from classifier.simulation.airglow import LAYER_HEIGHT_KM, NIGHT_HOURS, AirglowNight
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.depletions import BubbleTrain
from classifier.simulation.handling import raise_black, rehandle
from classifier.sky.contrast import resize, to_grey
from classifier.sky.disc_finding import find_disc
from classifier.starters.builds.bubble_view import night_for
from classifier.starters.builds.cards import markdown_table, with_interval
from classifier.training import metrics
from classifier.training.datasets import LabelledFrame
from classifier.training.evaluation import Score
from classifier.training.sources import open_data

TEST_SEEDS = [*range(200_000, 200_400), *range(250_000, 250_200)]
DRIFT_SEEDS = range(320_000, 320_040)
DEPTH_EDGES = (0.01, 0.03, 0.05, 0.08, 0.12, 0.2, 0.35, 1.0)
CLASSES = np.array(BUBBLES.classes)


def _rescaled(grey: Array, factor: float) -> Array:
    return resize(grey, round(grey.shape[1] * factor), round(grey.shape[0] * factor))


CHANGES: dict[str, Callable[[Array], Array]] = {
    "turned 90°": np.rot90,
    "turned 37°": lambda grey: ndimage.rotate(grey, 37, order=1, cval=grey.min()),
    "mirrored": np.fliplr,
    "scaled by 0.7": lambda grey: _rescaled(grey, 0.7),
    "scaled by 1.6": lambda grey: _rescaled(grey, 1.6),
    "given another gain and offset": lambda grey: grey * 0.37 + 900,
}


def classify(model: Model, pictures: list[Array]) -> Array:
    """Return the probabilities for each picture, after finding its disc as Nightglow does."""
    return model.predict(np.stack([model.prepare(p, find_disc([p])) for p in pictures]))


def real_scores(model: Model, reference: Path) -> dict[str, tuple[int, int]]:
    """Run each check on the real frames. Return how many frames passed it, and out of how many."""

    def labels(pictures: list[Array]) -> Array:
        return np.asarray(CLASSES[classify(model, pictures).argmax(1)])

    with open_data(reference / "airglow/labels.csv", BUBBLES) as data:
        pictures, truth = [to_grey(frame.read().pixels) for frame in data.frames], data.labels
    paths = sorted([*reference.glob("sky/lowell/*.png"), *reference.glob("sky/mango/*/*")])
    elsewhere = [LabelledFrame(path, frozenset(), "").read().pixels for path in paths]
    said = labels(pictures)
    checks = {
        "`event` and `empty` frames right": (said == truth)[truth != "cloudy"],
        "`cloudy` frames right": (said == truth)[truth == "cloudy"],
        "Lowell and MANGO frames not called `event`": labels(elsewhere) != "event",
        **{
            f"Same verdict when {name}": labels([*map(change, pictures)]) == said
            for name, change in CHANGES.items()
        },
    }
    return {name: (int(right.sum()), len(right)) for name, right in checks.items()}


def simulated_tables(model: Model) -> dict[str, str]:
    frames, pictures, seeds = [], [], []
    for seed in TEST_SEEDS:
        rng = np.random.default_rng(seed)
        night = night_for(seed, rng, 160)
        for hours in rng.uniform(0, NIGHT_HOURS, 3):
            frames.append(night.frame(hours))
            pictures.append(rehandle(raise_black(frames[-1].pixels, rng), rng))
            seeds.append(seed)
    shares = classify(model, pictures)
    said, truth = CLASSES[shares.argmax(1)], np.array([frame.label for frame in frames])
    sure = np.flatnonzero(truth != "unsure")

    def accuracy(chosen: Array) -> float:
        return metrics.balanced_accuracy(truth[sure[chosen]], said[sure[chosen]])

    interval = metrics.interval_over_nights(accuracy, np.array(seeds)[sure])
    error = metrics.calibration_error(shares.max(1)[sure], (said == truth)[sure])
    overall = [
        ("Frames scored", f"{len(sure)} of {len(frames)}, from {len(TEST_SEEDS)} nights"),
        (
            "Balanced accuracy (95% interval)",
            with_interval(Score("", "", "", accuracy(np.arange(len(sure))), *interval)),
        ),
        *(
            (f"Recall of `{name}`", f"{np.mean(said[truth == name] == name):.1%}")
            for name in CLASSES
        ),
        ("`empty` frames called `event`", f"{np.mean(said[truth == 'empty'] == 'event'):.1%}"),
        ("Expected calibration error, 10 bins", f"{error:.3f}"),
    ]
    depth = np.array([frame.depth if frame.cloud_cover < 0.08 else 0 for frame in frames])
    curve = []
    for low, high in pairwise(DEPTH_EDGES):
        found = said[(depth >= low) & (depth < high)] == "event"
        curve.append(
            (
                f"{low:.0%} to {high:.0%}",
                len(found),
                f"{found.mean():.0%}",
                "█" * round(20 * found.mean()),
            )
        )
    return {
        "simulated": markdown_table(["Simulated", ""], overall),
        "depth": markdown_table(["Depth", "Frames", "Recall", ""], curve),
    }


def drift_ratio(seed: int, mirrored: bool) -> float | None:
    """Return the measured drift divided by the true drift, over two hours of a simulated night.

    Return None if no drift could be measured, as when the night shows no event.
    """
    rng = np.random.default_rng(seed)
    lens = replace(SimulatedCamera(rng, 160).lens, mirrored=mirrored)
    bubbles = BubbleTrain(
        rng, rng.uniform(0.2, 0.7), onset_hours=-1, drift_m_s=rng.uniform(60, 200)
    )
    night = AirglowNight(rng, SimulatedCamera(rng, 160, lens), bubbles)
    frames = {hours: night.frame(hours) for hours in np.arange(1, 3, 8 / 60).tolist()}
    event = [
        (hours * 3600, frame.pixels) for hours, frame in frames.items() if frame.label == "event"
    ]
    found_lens = replace(lens, disc=find_disc(frame.pixels for frame in frames.values()))
    found = physics.measure(event, found_lens, LAYER_HEIGHT_KM)
    if found.drift_m_s is None:
        return None
    return found.drift_m_s / float(np.mean([bubbles.eastward_m_s(s / 3600) for s, _ in event]))


def drift_table() -> str:
    rows = []
    for mirrored in (False, True):
        errors = np.array(
            [r - 1 for seed in DRIFT_SEEDS[mirrored::2] if (r := drift_ratio(seed, mirrored))]
        )
        spread = (
            np.sum(np.abs(errors) <= 0.1),
            f"{np.median(errors):+.1%}",
            f"{errors[np.abs(errors).argmax()]:+.1%}",
        )
        rows.append(
            (
                "Mirrored" if mirrored else "Not mirrored",
                f"{len(errors)} of {len(DRIFT_SEEDS) // 2}",
                *spread,
            )
        )
    return markdown_table(
        ["Simulated camera", "Nights with a drift", "Within 10%", "Median error", "Worst error"],
        rows,
    )
