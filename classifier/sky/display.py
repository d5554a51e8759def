"""Frames as pictures for people."""

import io

import numpy as np
from PIL import Image

from classifier.arrays import Array
from classifier.sky.contrast import equalize, resize, stretch, to_bytes, to_grey
from classifier.sky.disc import Disc, round_mask

MAX_SIDE_PX = 1024
COVER_PX = 480


def raw_picture(pixels: Array) -> Array:
    """8-bit frames as they are; deeper ones scaled linearly, less hot and dead pixels."""
    shrunk = _shrink(pixels)[0]
    return to_bytes(
        shrunk / 255 if pixels.dtype == np.uint8 else stretch(shrunk, clip_percent=0.05)
    )


def equalized_picture(pixels: Array, disc: Disc) -> Array:
    """Brightness equalized over the sky's disc. Colour frames keep their hues."""
    shrunk, scale = _shrink(pixels)
    grey = shrunk.mean(2, keepdims=True)
    level = equalize(grey, disc.scaled(scale).inner(0.97).mask(*grey.shape[:2]))
    colour = (shrunk - grey) / (np.ptp(shrunk) or 1)
    return to_bytes(level + colour)


def cover_picture(pixels: Array, disc: Disc) -> Array:
    """The disc alone on black, gently stretched."""
    square = np.dstack([disc.crop(plane, COVER_PX) for plane in _planes(pixels)])
    mask = round_mask(COVER_PX)
    return to_bytes(stretch(square, mask) ** 0.8 * mask[..., None])


def as_jpeg(picture: Array) -> bytes:
    """`picture` is (H, W, 1 or 3) uint8."""
    buffer = io.BytesIO()
    Image.fromarray(picture.squeeze()).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _planes(pixels: Array) -> list[Array]:
    return [to_grey(plane) for plane in np.moveaxis(np.atleast_3d(pixels), -1, 0)]


def _shrink(pixels: Array) -> tuple[Array, float]:
    height_px, width_px = pixels.shape[:2]
    scale = min(1, MAX_SIDE_PX / max(height_px, width_px))
    size_px = round(width_px * scale), round(height_px * scale)
    return np.dstack([resize(plane, *size_px) for plane in _planes(pixels)]), scale
