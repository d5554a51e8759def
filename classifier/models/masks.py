"""Masks of the sky, as text that is short enough to store with every frame."""

import base64
import math

import numpy as np

from classifier.common.arrays import Array


def pack_mask(mask: Array) -> str:
    """Encode a square mask whose side is a multiple of four. An empty mask gives no text."""
    return base64.b64encode(np.packbits(mask).tobytes()).decode() if mask.any() else ""


def unpack_mask(text: str) -> Array:
    bits = np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8))
    side_px = math.isqrt(len(bits))
    return bits.reshape(side_px, side_px).astype(bool)
