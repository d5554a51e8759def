"""Leaving out the sky near the horizon, where there are trees, domes and lamps."""

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.contrast import to_grey
from classifier.sky.disc import Disc


def above_horizon(pixels: Array, disc: Disc, share: float) -> tuple[Array, Disc]:
    """Darken a frame beyond `share` of its disc's radius, and return it with the smaller disc.

    The result is what a narrower lens would have recorded.
    """
    if share == 1:
        return pixels, disc
    sky, grey = disc.inner(share), to_grey(pixels)
    corners = grey[::4, ::4][~disc.mask(*grey.shape)[::4, ::4]]
    dark = np.percentile(corners, 25) if corners.size else grey.min()
    kept = sky.mask(*grey.shape)
    return np.where(kept[..., None] if pixels.ndim == 3 else kept, pixels, np.float32(dark)), sky
