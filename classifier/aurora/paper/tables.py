"""The measures in the paper's tables 2 and 3 (its equations 4 to 6)."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from classifier.common.arrays import Array
from classifier.training.datasets import DataSet
from classifier.training.evaluation import Score, one_against_rest, share


@dataclass(frozen=True)
class Row:
    """Table 2 scores aurora or not, and table 3 every class. None: no frame can test that."""

    table: int
    split: str
    model: str
    frames: int
    sensitivity: float | None
    specificity: float | None
    accuracy: float | None
    accuracy_low: float | None  # with `accuracy_high`, a 95% interval from resampling nights
    accuracy_high: float | None
    model_bytes: int


def table_rows(
    tested: DataSet, chosen: Array, split: str, model: str, model_bytes: int
) -> list[Row]:
    """Return a model's row in each table. `chosen` has the index of its class for each frame."""

    def row(table: int, scores: list[Score]) -> Row:
        accuracy = next((score for score in scores if score.measure == "accuracy"), None)
        return Row(
            table,
            split,
            model,
            len(tested),
            _mean(scores, "sensitivity"),
            _mean(scores, "specificity"),
            _mean(scores, "accuracy"),
            accuracy.low if accuracy else None,
            accuracy.high if accuracy else None,
            model_bytes,
        )

    binary = one_against_rest(tested, chosen, set(tested.task.event_classes), "", whole=True)
    right = tested.allowed[np.arange(len(tested)), chosen]
    by_label = [share("accuracy", "", right, tested.nights)]
    # The means are over labels and not classes, so that a set such as `aurora-less` counts too.
    for classes in dict.fromkeys(frame.classes for frame in tested.frames):
        by_label += one_against_rest(tested, chosen, set(classes), "")
    return [row(2, list(binary)), row(3, by_label)]


def _mean(scores: list[Score], measure: str) -> float | None:
    values = [score.value for score in scores if score.measure == measure]
    return fmean(values) if values else None
