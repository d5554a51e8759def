"""The vote of the three nearest labelled frames, under the bubble paper's eq. 12."""

import numpy as np
from scipy.special import softmax

from classifier.common.arrays import Array
from classifier.models.compute import product


def component_distances(features: Array, references: Array, component: int) -> Array:
    """(N, M) Euclidean distances between one column of (N, m, d) and of (M, m, d)."""
    # In double precision, as this form takes the difference of two large numbers.
    ours, theirs = (np.array(f[:, :, component], dtype=np.float64) for f in (features, references))
    squares = (ours**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * product(ours, theirs.T)
    return np.asarray(np.sqrt(np.maximum(squares, 0)), dtype=np.float32)


def distances(features: Array, references: Array) -> Array:
    """Eq. 12: a sum over components of Euclidean distances, not one distance over them all."""
    total = np.zeros((len(features), len(references)), np.float32)
    for component in range(features.shape[2]):
        total += component_distances(features, references, component)
    return total


def second_nearest(distance: Array, reference_classes: Array, class_count: int) -> Array:
    """(N, classes): the distance at which each class gets its second vote.

    The smallest belongs to the class with two of the three nearest references. Where all three
    differ, the next neighbours break the tie. A class with no second reference is infinitely far.
    """
    reach = np.full((len(distance), class_count), np.inf)
    for index in range(class_count):
        to_class = distance[:, reference_classes == index]
        if to_class.shape[1] >= 2:
            reach[:, index] = np.partition(to_class, 1, axis=1)[:, 1]
    return reach


def vote_probabilities(reach: Array, sharpness: float) -> Array:
    """In proportion to reach ** -sharpness, so the likeliest class is the vote's winner."""
    return np.asarray(softmax(-sharpness * np.log(np.clip(reach, 1e-12, 1e30)), axis=1))
