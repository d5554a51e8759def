"""Recognizing frames that hold no picture of the sky."""

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.disc import Disc

BLOCKS = 16
SAMPLE_PX = 128
MAX_FLAT_SHARE = 0.9
# In pure noise the ratio is 1; in real frames, even overcast ones, it is above 5.
MIN_STRUCTURE_TO_NOISE = 1.5


def is_corrupt(grey: Array, disc: Disc) -> bool:
    """Return whether a frame is constant, saturated or only noise."""
    step = max(1, min(grey.shape) // SAMPLE_PX)
    sample = np.ascontiguousarray(grey[::step, ::step])
    sky = sample[disc.scaled(1 / step).inner(0.9).mask(*sample.shape)]
    if not sky.size:
        return True
    flat_px = max(np.count_nonzero(sky == level) for level in (sky.max(), sky.min()))
    if flat_px > MAX_FLAT_SHARE * sky.size:
        return True
    rows, columns = sample.shape[0] // BLOCKS, sample.shape[1] // BLOCKS
    bands = sample[: rows * BLOCKS, : columns * BLOCKS].reshape(BLOCKS, rows, -1).sum(1, float)
    blocks = bands.reshape(-1, columns).sum(1) / (rows * columns)
    steps = np.diff(sample).ravel().astype(float)
    variance = steps @ steps / steps.size - (steps.sum() / steps.size) ** 2
    return bool(blocks.var() < MIN_STRUCTURE_TO_NOISE**2 * variance / (2 * rows * columns))
