"""The circle of sky in a fisheye picture."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from classifier.common.arrays import Array


@dataclass(frozen=True)
class Disc:
    """Measured from the picture's top left corner: the first pixel's centre is (0.5, 0.5)."""

    x_px: float
    y_px: float
    radius_px: float

    @classmethod
    def inscribed(cls, height_px: int, width_px: int) -> "Disc":
        return cls(width_px / 2, height_px / 2, min(height_px, width_px) / 2)

    def scaled(self, factor: float) -> "Disc":
        """The same disc in a resized picture."""
        return Disc(self.x_px * factor, self.y_px * factor, self.radius_px * factor)

    def inner(self, share_of_radius: float) -> "Disc":
        return Disc(self.x_px, self.y_px, self.radius_px * share_of_radius)

    def mismatch(self, other: "Disc") -> float:
        """The furthest that the two rims lie apart, as a share of this radius."""
        shift_px = math.hypot(self.x_px - other.x_px, self.y_px - other.y_px)
        return (shift_px + abs(self.radius_px - other.radius_px)) / self.radius_px

    def mask(self, height_px: int, width_px: int) -> Array:
        """Shared between callers, so read-only."""
        return _mask(self, height_px, width_px)

    def crop(self, grey: Array, size_px: int) -> Array:
        """The square around the disc, (size_px, size_px) float32."""
        height_px, width_px = grey.shape
        room_px = min(self.x_px, self.y_px, width_px - self.x_px, height_px - self.y_px)
        pad_px = max(0, math.ceil(self.radius_px - room_px + 0.01))
        if pad_px:
            # A sensor may cut the disc. Black there would look like a bubble's wall.
            grey = np.pad(grey, pad_px, mode="edge")
        x, y, radius = self.x_px + pad_px, self.y_px + pad_px, self.radius_px
        square = Image.fromarray(grey.astype(np.float32, copy=False)).resize(
            (size_px, size_px),
            Image.Resampling.BILINEAR,
            box=(x - radius, y - radius, x + radius, y + radius),
        )
        return np.asarray(square)


@lru_cache(maxsize=8)
def _mask(disc: Disc, height_px: int, width_px: int) -> Array:
    y, x = np.ogrid[:height_px, :width_px]
    mask = np.asarray(np.hypot(x + 0.5 - disc.x_px, y + 0.5 - disc.y_px) <= disc.radius_px)
    mask.setflags(write=False)
    return mask


@cache
def round_mask(size_px: int) -> Array:
    """The sky in a square made by `Disc.crop`."""
    return Disc.inscribed(size_px, size_px).mask(size_px, size_px)
