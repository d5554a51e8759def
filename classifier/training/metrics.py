"""Scores that compare predicted labels with true ones.

scikit-learn is slow to import, and the web process imports this module as it starts. So each
function that needs it imports it when it is called.
"""

from collections.abc import Callable, Sequence

import numpy as np

from classifier.common.arrays import Array

RESAMPLES = 1000


def confusion_matrix(truth: Array, predicted: Array, classes: Sequence[str]) -> Array:
    """Count the frames, with a row for each true class and a column for each predicted one."""
    from sklearn import metrics

    return np.asarray(metrics.confusion_matrix(truth, predicted, labels=list(classes)))


def balanced_accuracy(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    """Return the mean recall of the classes that occur in `truth`."""
    from sklearn import metrics

    # `balanced_accuracy_score` gives the same value, but warns if another class is predicted.
    return float(
        metrics.recall_score(
            truth, predicted, labels=np.unique(truth), average="macro", sample_weight=weights
        )
    )


def calibration_error(confidence: Array, right: Array, bins: int = 10) -> float:
    """Return the expected calibration error, which scikit-learn does not provide.

    It is the mean distance between confidence and accuracy, over bins of equal width.
    """
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, confidence - right)).sum() / len(right))


def interval_over_nights(score: Callable[[Array], float], nights: Array) -> tuple[float, float]:
    """Return the 95% interval of a score, found by resampling whole nights.

    `score` is called with the indices of the frames in each resample.
    """
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(nights == night) for night in np.unique(nights)]
    draws = rng.integers(len(members), size=(RESAMPLES, len(members)))
    scores = [score(np.concatenate([members[night] for night in draw])) for draw in draws]
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)
