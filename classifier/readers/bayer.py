"""Turns a colour sensor's raw mosaic into a picture of the same size."""

import numpy as np

from classifier.common.arrays import Array

PATTERNS = ("RGGB", "BGGR", "GRBG", "GBRG")


def demosaic(mosaic: Array, pattern: str, row_shift: int = 0, column_shift: int = 0) -> Array:
    """Fill in each pixel's missing colours from its neighbours. Another pattern gives grey."""
    values = mosaic.astype(np.result_type(mosaic.dtype, np.float32))
    if pattern in PATTERNS:
        tile = np.roll(np.reshape(list(pattern), (2, 2)), (row_shift, column_shift), (0, 1))
        picture = np.dstack([_plane(values, tile == colour) for colour in "RGB"])
    else:
        picture = _smoothed(values)
    return np.asarray(picture if mosaic.dtype.kind == "f" else picture.round(), mosaic.dtype)


def _plane(values: Array, sites: Array) -> Array:
    own = np.zeros_like(values)
    for row, column in np.argwhere(sites):
        own[row::2, column::2] = values[row::2, column::2]
    plane: Array = _smoothed(own) * (4 // int(sites.sum()))
    for row, column in np.argwhere(sites):
        plane[row::2, column::2] = values[row::2, column::2]
    return plane


def _smoothed(values: Array) -> Array:
    """Average with weights of 1, 2, 1 each way, which give each site of a tile an equal share."""
    padded = np.pad(values, 1, "reflect")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16)
