"""Preparing a frame for the aurora network: the sky alone, in grey, scaled from 0 to 1."""

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.contrast import stretch, to_grey
from classifier.sky.disc import Disc, round_mask

CLIP_PERCENT = 0.3


def prepare(pixels: Array, disc: Disc, size_px: int, sky_radius: float) -> Array:
    """Crop a frame to the sky and scale its brightness. Return (1, size_px, size_px) float32."""
    return scale_brightness(disc.inner(sky_radius).crop(to_grey(pixels), size_px))[None]


def scale_brightness(square: Array) -> Array:
    mask = round_mask(len(square))
    return np.asarray(stretch(square, mask, CLIP_PERCENT) * mask)
