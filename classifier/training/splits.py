"""Splits keep nights whole: a frame's neighbours, minutes away, are nearly copies of it."""

import hashlib

import numpy as np

from classifier.arrays import Array


def folds_by_night(nights: Array, folds: int = 5) -> Array:
    """Each frame's fold. It depends on the nights' names alone, not on order, labels or a seed."""
    names = [str(night) for night in nights]
    shuffled = sorted(set(names), key=lambda name: hashlib.sha256(name.encode()).hexdigest())
    fold_of = {name: place % folds for place, name in enumerate(shuffled)}
    return np.array([fold_of[name] for name in names])
