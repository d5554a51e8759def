"""What the learned view's network is shown."""

from functools import cache

import numpy as np
from scipy import ndimage

from classifier.arrays import Array
from classifier.sky.contrast import equalize, to_grey
from classifier.sky.disc import Disc, round_mask

SIZE_PX = 112
# Beyond this share of the radius lie trees, town glow and captions.
SKY_RADIUS = 0.85
CHANNELS = 2


def prepare(pixels: Array, disc: Disc) -> Array:
    """(2, SIZE_PX, SIZE_PX) float32 from 0 to 1, whatever the camera's gain and offset.

    The first channel is the equalized sky. The second is local contrast, in which a shallow
    bubble survives beside a bright horizon.
    """
    mask = round_mask(SIZE_PX)
    sky = ndimage.median_filter(disc.inner(SKY_RADIUS).crop(to_grey(pixels), SIZE_PX), 3)
    sky = (sky - np.median(sky[mask])) * mask
    detail = sky - _blur(sky) / _blurred_mask()
    typical = np.percentile(np.abs(detail[mask]), 75) or 1
    channels = np.stack([equalize(sky, mask), 0.5 + 0.5 * np.tanh(detail / (2.5 * typical))])
    return np.where(mask, channels, 0.5).astype(np.float32)


def _blur(image: Array) -> Array:
    return np.asarray(ndimage.gaussian_filter(image, SIZE_PX / 18, mode="constant"))


@cache
def _blurred_mask() -> Array:
    return _blur(round_mask(SIZE_PX).astype(np.float32)) + 1e-6
