"""The measurements on the aurora starter's card."""

from pathlib import Path

import numpy as np

from classifier.aurora.model import AuroraModel
from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.readers import read_frames
from classifier.sky.disc_finding import find_disc
from classifier.starters.builds import aurora_examples
from classifier.starters.builds.cards import markdown_table, with_interval
from classifier.training.datasets import DataSet
from classifier.training.evaluation import share
from classifier.training.metrics import calibration_error, confusion_matrix
from classifier.training.splits import folds_by_night

FOLDS = 5
CHOSEN_ON = [0, 1, 2]  # the other two were scored once, when every choice had been made
FOLD_GROUPS = {
    "0 to 2, chosen on": CHOSEN_ON,
    "3 and 4, unscored until the end": [3, 4],
    "All five": [*range(FOLDS)],
}
FOUR_CLASSES = ("arc", "diffuse", "discrete", "aurora-less")
SEQUENCES = {
    "Longyearbyen 2013-12-04, called aurora": ("longyearbyen-2013-12-04", AURORA.event_classes),
    "Gillam 2014-03-10, called `moon` or `cloudy`": (
        "themis-gillam-2014-03-10",
        {"moon", "cloudy"},
    ),
}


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


def cameras_table(without_lowell: list[AuroraModel], starter: AuroraModel, reference: Path) -> str:
    lowell = aurora_examples.lowell(reference)
    said = np.array(
        [lowell.stack(model.prepare, model.predict).argmax(1) for model in without_lowell]
    )
    right = lowell.allowed[np.arange(len(lowell)), said]
    rows = [
        (
            f"Lowell's {len(lowell)} frames right, in each run that left it out",
            ", ".join(map(str, right.sum(1))),
        ),
        ("Lowell frames called aurora, in the same runs", ", ".join(map(str, (said < 3).sum(1)))),
    ]
    for name, (folder, classes) in SEQUENCES.items():
        pictures = []
        for path in sorted((reference / "aurora" / folder).iterdir()):
            with path.open("rb") as stream:
                pictures += [frame.pixels for frame in read_frames(path.name, stream)]
        disc = find_disc(pictures[::5])
        _, reasons = starter.explain(
            np.stack([starter.prepare(pixels, disc) for pixels in pictures])
        )
        count, strange = (
            sum(r.supports in classes for r in reasons),
            sum(r.unfamiliar for r in reasons),
        )
        rows.append((name, f"{count} of {len(pictures)} ({strange} unfamiliar)"))
    return markdown_table(["Cameras that were not trained on", ""], rows)
