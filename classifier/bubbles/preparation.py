"""Preparing a frame for the network of the learned view."""

from functools import cache

import numpy as np
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.sky.contrast import equalize, to_grey
from classifier.sky.disc import Disc, round_mask

SIZE_PX = 112
# Beyond this share of the radius lie trees, town glow and captions.
SKY_RADIUS = 0.85
CHANNELS = 2
FULL_CONTRAST = 0.08
BLUR_PX = SIZE_PX / 18


def prepare(pixels: Array, disc: Disc) -> Array:
    """Return (2, SIZE_PX, SIZE_PX) float32 from 0 to 1, whatever the camera's gain and offset.

    The first channel is the equalized sky. The second is each pixel's share of light above or below
    its surroundings, which tells a bubble from the faint mottling that equalizing brings out.
    """
    mask, grey = round_mask(SIZE_PX), to_grey(pixels)
    sky = ndimage.median_filter(disc.inner(SKY_RADIUS).crop(grey, SIZE_PX), 3)
    light = np.maximum(sky - _dark_level(grey, disc), 0) * mask
    surroundings = _blur(light) / _blurred_mask()
    contrast = (light - surroundings) / (surroundings + 0.2 * light.mean() + 1e-20)
    channels = np.stack([equalize(sky, mask), 0.5 + 0.5 * np.tanh(contrast / FULL_CONTRAST)])
    return np.where(mask, channels, 0.5).astype(np.float32)


def _dark_level(grey: Array, disc: Disc) -> float:
    """Estimate the camera's black level from the corners of the square around the disc.

    The picture beyond that square is ignored, so that wider margins do not change the level.
    """
    return float(np.percentile(disc.crop(grey, 48)[~round_mask(48)], 25))


def _blur(image: Array) -> Array:
    return np.asarray(ndimage.gaussian_filter(image, BLUR_PX, mode="constant"))


@cache
def _blurred_mask() -> Array:
    return _blur(round_mask(SIZE_PX).astype(np.float32)) + 1e-6
