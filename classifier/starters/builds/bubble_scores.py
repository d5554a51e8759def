"""The bubble starter's measurements on real frames."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage

from classifier.bubbles.task import BUBBLES
from classifier.common.arrays import Array
from classifier.models.interface import Model
from classifier.pipeline.classify import classify as classify_exposures
from classifier.pipeline.exposure import Exposure
from classifier.pipeline.geometry import Geometry
from classifier.simulation.overlays import lay_bubbles, random_bubbles, sky_camera
from classifier.sky.contrast import resize, to_grey
from classifier.sky.disc_finding import find_disc
from classifier.starters.builds import real_cameras
from classifier.starters.builds.cards import by_camera_table, markdown_table, out_of
from classifier.starters.builds.real_skies import CANVAS_PX, DISC, RealSky
from classifier.training.datasets import DataSet
from classifier.training.predicting import predict_all
from classifier.training.sources import open_data

CLASSES = np.array(BUBBLES.classes)
LAID_DEPTH, LAID_A_FRAME = 0.15, 10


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


def cameras_table(left_out: Sequence[Model], reference: Path) -> str:
    """Score each camera with the model in `left_out` that has the number of its fold."""
    cameras = real_cameras.bubble_free_data(reference)
    checks = {
        camera: camera_checks(left_out[real_cameras.FOLD_OF[camera]], data)
        for camera, data in cameras.items()
    }
    header = ["Called `event`", "Clear or cloudy, right", "Laid bubbles found (simulated)"]
    return by_camera_table(header, checks)


def camera_checks(model: Model, data: DataSet) -> list[Array]:
    said = predict_all(data, model).argmax(1)
    right = data.allowed[np.arange(len(data)), said][data.allowed.sum(1) == 1]
    laid = classify_exposures(_with_laid_bubbles(data), model)
    return [CLASSES[said] == "event", right, np.array([v.label == "event" for v, _ in laid], bool)]


def _with_laid_bubbles(data: DataSet) -> Iterator[Exposure]:
    for number, frame in enumerate(f for f in data.frames if f.label == "empty"):
        light = to_grey(RealSky.of(frame, "", 0).light)
        rng = np.random.default_rng([number, *frame.path.name.encode()])
        for _ in range(LAID_A_FRAME):
            bubbles = random_bubbles(sky_camera(DISC, CANVAS_PX, rng), rng, LAID_DEPTH)
            yield Exposure(lay_bubbles(light, bubbles.depletion), Geometry(DISC))


def embrace_checks(model: Model, reference: Path) -> dict[str, Array]:
    """Return, for each check, whether each of the labelled Embrace frames passed it."""

    def labels(pictures: list[Array]) -> Array:
        return np.asarray(CLASSES[classify(model, pictures).argmax(1)])

    with open_data(reference / "airglow/labels.csv", BUBBLES) as data:
        pictures, truth = [to_grey(frame.read().pixels) for frame in data.frames], data.labels
        right = CLASSES[predict_all(data, model).argmax(1)] == truth
    alone = labels(pictures)
    return {
        "`event` and `empty` frames right": right[truth != "cloudy"],
        "`cloudy` frames right": right[truth == "cloudy"],
        "`event` and `empty` frames right, each taken alone": (alone == truth)[truth != "cloudy"],
        **{
            f"Same verdict when {name}": labels([*map(change, pictures)]) == alone
            for name, change in CHANGES.items()
        },
    }


def embrace_table(model: Model, reference: Path) -> str:
    checks = embrace_checks(model, reference).items()
    return markdown_table(["Embrace frames", ""], [(name, out_of(own)) for name, own in checks])
