"""Varying a training frame, so that it looks as another camera might have seen the same sky."""

import numpy as np
from PIL import Image
from scipy import ndimage

from classifier.aurora.network import Preset
from classifier.aurora.preparation import scale_brightness
from classifier.common.arrays import Array
from classifier.sky.contrast import stretch, to_grey
from classifier.sky.disc import Disc, round_mask


def whole_sky(pixels: Array, disc: Disc, preset: Preset) -> Array:
    """Return a frame as it is kept for training: its whole disc at the preset's scale, float16."""
    square = disc.crop(to_grey(pixels), round(preset.size_px / preset.sky_radius))
    return stretch(square, round_mask(len(square)), clip_percent=0).astype(np.float16)


def augment(sky: Array, preset: Preset, rng: np.random.Generator, varies_tone: bool) -> Array:
    """Turn, mirror and crop the result of `whole_sky` at random, to make a prepared frame."""
    size_px = preset.size_px
    zoom = rng.uniform(0.88, 1.04)
    across = zoom * np.exp(2j * np.pi * rng.random())
    down = across * rng.choice([1j, -1j])
    room_px = max(len(sky) - zoom * size_px, 0) / 2
    centre = len(sky) / 2 * (1 + 1j) + room_px * rng.random() * np.exp(2j * np.pi * rng.random())
    corner = centre - (across + down) * size_px / 2
    matrix = (across.real, down.real, corner.real, across.imag, down.imag, corner.imag)
    turned = Image.fromarray(sky.astype(np.float32)).transform(
        (size_px, size_px), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
    )
    square = scale_brightness(np.asarray(turned))
    return (_with_other_tone(square, rng) if varies_tone else square)[None]


def _with_other_tone(square: Array, rng: np.random.Generator) -> Array:
    square = square ** np.exp(rng.normal(0, 0.18))
    if rng.random() < 0.15:
        square = ndimage.gaussian_filter(square, rng.uniform(0.3, 0.8))
    if rng.random() < 0.15:
        square = square + rng.normal(0, rng.uniform(0, 0.025), square.shape)
    return np.asarray(np.clip(square, 0, 1) * round_mask(len(square)), dtype=np.float32)
