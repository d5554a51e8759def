"""Ways to split labelled frames into training frames and test frames.

The default keeps each night whole, because frames that are minutes apart are nearly copies of each
other.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from classifier.common.arrays import Array
from classifier.training.datasets import DataSet
from classifier.training.label_tables import DataError

MIN_NIGHTS = 3


def folds_by_night(nights: Array, folds: int = 5) -> Array:
    """Return each frame's fold.

    It depends only on the names of the nights, and not on their order, the labels or a seed.
    """
    names = [str(night) for night in nights]
    shuffled = sorted(set(names), key=_shuffle_key)
    fold_of = {name: place % folds for place, name in enumerate(shuffled)}
    return np.array([fold_of[name] for name in names])


def _shuffle_key(night: str) -> str:
    return hashlib.sha256(night.encode()).hexdigest()


@dataclass(frozen=True)
class Split:
    description: str
    test: Array  # a mask over the frames; the rest train


def split_by_night(data: DataSet, fold: int = 0, unfit: Array | None = None) -> Split:
    """Hold out one of five folds of nights for testing.

    `unfit` marks the frames that should not be tested on. A night with such a frame is swapped for
    a night without any, if there are such nights.
    """
    if undated := next((frame for frame in data.frames if not frame.night), None):
        raise DataError(
            f"Nothing tells the night of {undated.path}. Use a labels CSV with a night column"
        )
    nights = len(set(data.nights))
    if nights < MIN_NIGHTS:
        raise DataError(
            f"These frames are from {nights} night(s). It takes {MIN_NIGHTS}: one to test on, "
            "one to choose settings on, and one to learn from. Label frames on more nights"
        )
    test = folds_by_night(data.nights) == fold
    if not test.any():
        raise DataError(f"With {nights} nights, fold {fold} is empty. Choose a lower one")
    if unfit is not None and (fit := set(data.nights) - set(data.nights[unfit])):
        wanted = set(data.nights[test])
        in_turn = sorted(fit, key=lambda night: (night not in wanted, _shuffle_key(night)))
        test = np.isin(data.nights, in_turn[: len(wanted)])
    held_out = len(set(data.nights[test]))
    return Split(f"by {data.grouping}: fold {fold}, {held_out} of {nights} held out", test)


def split_by_frame(data: DataSet, fold: int = 0) -> Split:
    """Hold out a random fifth of the frames, as both papers do.

    The scores come out too high, because a test frame's neighbours are among the training frames.
    """
    if len(data) < 10:
        raise DataError(f"{len(data)} frames are too few to split")
    test = np.random.default_rng(0).permutation(len(data)) % 5 == fold
    return Split("by frame, at random, 80/20: not a score on unseen nights", test)


def published_split(data: DataSet, fold: int = 0) -> Split:
    """Use one of the splits that were published with OATH. These are also random by frame."""
    if fold >= len(data.published_tests):
        raise DataError("This data set has no published splits")
    test = np.array([frame.path in data.published_tests[fold] for frame in data.frames])
    if test.all() or not test.any():
        raise DataError(f"Published split {fold} puts all the pictures that are here on one side")
    return Split(f"published split {fold}, by frame: not a score on unseen nights", test)


SPLITS = {"frame": split_by_frame, "published": published_split}
