"""Frames that hold no picture of the sky."""

import numpy as np

from classifier.arrays import Array
from classifier.sky.disc import Disc

BLOCKS = 16
SAMPLE_PX = 128
MAX_FLAT_SHARE = 0.9
# In pure noise the ratio is 1; in real frames, even overcast ones, it is above 5.
MIN_STRUCTURE_TO_NOISE = 1.5


def is_corrupt(grey: Array, disc: Disc) -> bool:
    """True for a constant, saturated or noise-only frame."""
    step = max(1, min(grey.shape) // SAMPLE_PX)
    sample = grey[::step, ::step].astype(np.float64)
    sky = sample[disc.scaled(1 / step).inner(0.9).mask(*sample.shape)]
    if not sky.size or max(np.mean(sky == sky.max()), np.mean(sky == sky.min())) > MAX_FLAT_SHARE:
        return True
    rows, columns = sample.shape[0] // BLOCKS, sample.shape[1] // BLOCKS
    blocks = sample[: rows * BLOCKS, : columns * BLOCKS].reshape(BLOCKS, rows, BLOCKS, columns)
    noise_of_a_block = np.diff(sample).std() / np.sqrt(2 * rows * columns)
    return bool(blocks.mean((1, 3)).std() < MIN_STRUCTURE_TO_NOISE * noise_of_a_block)
