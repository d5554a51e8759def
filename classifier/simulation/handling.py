"""Imitates what people and programs do to frames before a model sees them."""

import imagecodecs
import numpy as np
from scipy import ndimage
from skimage.exposure import equalize_adapthist

from classifier.common.arrays import Array
from classifier.simulation.textures import log_uniform
from classifier.sky.contrast import resize, stretch, to_bytes
from classifier.sky.disc import Disc


def rehandle(grey: Array, rng: np.random.Generator) -> Array:
    """Randomly enhance, shrink and save a square frame. Half of all frames are left unchanged."""
    if rng.random() < 0.5:
        return grey
    size_px = len(grey)
    picture = stretch(grey, clip_percent=log_uniform(rng, 0.05, 3)) ** log_uniform(rng, 0.45, 1.3)
    if rng.random() < 0.4:
        tile_px = size_px // int(rng.integers(2, 7))
        picture = equalize_adapthist(picture, tile_px, clip_limit=log_uniform(rng, 0.004, 0.03))
    saved_px = int(rng.integers(size_px // 2, size_px)) if rng.random() < 0.6 else size_px
    saved = to_bytes(resize(picture, saved_px, saved_px))
    if rng.random() < 0.3:
        saved = imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(saved, int(rng.integers(75, 98))))
    return resize(saved, size_px, size_px)


def as_thumbnail(grey: Array, rng: np.random.Generator) -> Array:
    """Treat a square frame as a figure's small panel is: smoothed, enhanced, and enlarged again."""
    size_px, small_px = len(grey), int(rng.integers(56, 96))
    smooth = ndimage.median_filter(grey, 3) if rng.random() < 0.5 else grey
    smooth = ndimage.gaussian_filter(resize(smooth, small_px, small_px), rng.uniform(0.2, 0.9))
    picture = stretch(smooth, clip_percent=log_uniform(rng, 0.2, 4)) ** log_uniform(rng, 0.7, 1.6)
    if rng.random() < 0.6:
        tile_px = small_px // int(rng.integers(2, 6))
        picture = equalize_adapthist(picture, tile_px, clip_limit=log_uniform(rng, 0.008, 0.04))
    saved = imagecodecs.jpeg8_encode(to_bytes(picture), int(rng.integers(80, 100)))
    return resize(imagecodecs.jpeg8_decode(saved), size_px, size_px)


def raise_black(grey: Array, rng: np.random.Generator) -> Array:
    """In some frames, raise the black level to just under the sky's level.

    This multiplies every contrast in the frame.
    """
    if rng.random() < 0.65:
        return grey
    darkest, dim_sky = np.percentile(grey, [2, 40])
    return np.asarray(np.maximum(grey, darkest + rng.uniform(0.2, 0.7) * (dim_sky - darkest)))


def misjudge(disc: Disc, rng: np.random.Generator) -> Disc:
    """Return the disc as it might be found: a little off centre, and a little large or small."""
    x_px, y_px = (disc.radius_px * rng.normal(0, 0.02, 2)).tolist()
    return Disc(disc.x_px + x_px, disc.y_px + y_px, disc.radius_px * rng.normal(0.99, 0.035))
