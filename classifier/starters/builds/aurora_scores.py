"""The measurements on the aurora starter's card."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.models.interface import Model
from classifier.starters.builds import real_cameras
from classifier.starters.builds.cards import by_camera_table, markdown_table, with_interval
from classifier.starters.builds.real_cameras import ARC, CHOSEN_ON, FOLDS
from classifier.training.datasets import DataSet
from classifier.training.evaluation import share
from classifier.training.metrics import calibration_error, confusion_matrix
from classifier.training.predicting import predict_all
from classifier.training.splits import folds_by_night

FOLD_GROUPS = {
    "0 to 2, chosen on": CHOSEN_ON,
    "3 and 4, scored once": (3, 4),
    "All five": tuple(range(FOLDS)),
}
FOUR_CLASSES = ("arc", "diffuse", "discrete", "aurora-less")
IS_AURORA = np.isin(AURORA.classes, list(AURORA.event_classes))


def of_four(shares: Array) -> Array:
    """Return each frame's likeliest class as an index into FOUR_CLASSES.

    Cloud, Moon and clear sky all count as `aurora-less`.
    """
    return np.asarray(np.minimum(shares.argmax(1), 3))


def accuracies(data: DataSet, said: Array, frames: Array) -> list[str]:
    """Format two accuracies: on the four classes, and on whether there is aurora at all."""
    truth = of_four(data.allowed)
    right = said == truth, (said == 3) == (truth == 3)
    return [with_interval(share("", "", answers[frames], data.nights[frames])) for answers in right]


def folds_table(data: DataSet, shares: Array) -> str:
    said, rows = of_four(shares), []
    confidence = np.where(said == 3, shares[:, 3:].sum(1), shares.max(1))
    for name, folds in FOLD_GROUPS.items():
        frames = np.isin(folds_by_night(data.nights), folds)
        error = calibration_error(confidence[frames], (said == of_four(data.allowed))[frames])
        rows.append([name, frames.sum(), *accuracies(data, said, frames), f"{error:.3f}"])
    return markdown_table(
        ["Folds", "Frames", "Four classes", "Aurora or not", "Calibration error"], rows
    )


def confusion_table(data: DataSet, shares: Array) -> str:
    names = np.array(FOUR_CLASSES)
    counts = confusion_matrix(names[of_four(data.allowed)], names[of_four(shares)], FOUR_CLASSES)
    return markdown_table(
        ["Label \\\\ called", *FOUR_CLASSES],
        ([name, *row] for name, row in zip(names, counts, strict=True)),
    )


def cameras_table(left_out: Sequence[Model], reference: Path) -> str:
    """Score each camera with the model in `left_out` that has the number of its fold."""
    checks = {
        camera: camera_checks(left_out[real_cameras.FOLD_OF[camera]], data)
        for camera, data in real_cameras.aurora_data(reference).items()
    }
    return by_camera_table(["Aurora or not, right", "Class right", "Arcs called `arc`"], checks)


def camera_checks(model: Model, data: DataSet) -> list[Array]:
    said = predict_all(data, model).argmax(1)
    right = data.allowed[np.arange(len(data)), said]
    is_arc = np.array([frame.classes == ARC for frame in data.frames])
    return [IS_AURORA[said] == data.allowed[:, IS_AURORA].any(1), right, right[is_arc]]
