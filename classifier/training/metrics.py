"""Scores, from true and predicted labels."""

from collections.abc import Callable, Sequence

import numpy as np

from classifier.common.arrays import Array

RESAMPLES = 1000


def confusion_matrix(truth: Array, predicted: Array, classes: Sequence[str]) -> Array:
    """Counts, with a row for each true class and a column for each predicted one."""
    names = np.array(list(classes))
    return np.asarray((truth[:, None] == names).T.astype(int) @ (predicted[:, None] == names))


def balanced_accuracy(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    """The mean recall of the classes that occur."""
    weights = np.ones(len(truth)) if weights is None else weights
    members = (truth == name for name in np.unique(truth))
    return float(
        np.mean([np.average((predicted == truth)[m], weights=weights[m]) for m in members])
    )


def calibration_error(confidence: Array, right: Array, bins: int = 10) -> float:
    """Expected calibration error: how far confidence is from accuracy, over equal-width bins."""
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, confidence - right)).sum() / len(right))


def interval_over_nights(score: Callable[[Array], float], nights: Array) -> tuple[float, float]:
    """The 95% interval of `score`, a function of frame indices, from resampling whole nights."""
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(nights == night) for night in np.unique(nights)]
    draws = rng.integers(len(members), size=(RESAMPLES, len(members)))
    scores = [score(np.concatenate([members[night] for night in draw])) for draw in draws]
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)
