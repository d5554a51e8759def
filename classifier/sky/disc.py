"""The circle of sky in a fisheye picture."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from classifier.common.arrays import Array


@dataclass(frozen=True)
class Disc:
    """The circle of sky, in pixels from the picture's top left corner.

    The centre of the first pixel is (0.5, 0.5).
    """

    x_px: float
    y_px: float
    radius_px: float

    @classmethod
    def inscribed(cls, height_px: int, width_px: int) -> "Disc":
        return cls(width_px / 2, height_px / 2, min(height_px, width_px) / 2)

    def scaled(self, factor: float) -> "Disc":
        """Return the same disc in a picture that was resized by `factor`."""
        return Disc(self.x_px * factor, self.y_px * factor, self.radius_px * factor)

    def inner(self, share_of_radius: float) -> "Disc":
        return Disc(self.x_px, self.y_px, self.radius_px * share_of_radius)

    def mismatch(self, other: "Disc") -> float:
        """Return the greatest distance between the two rims, as a share of this disc's radius."""
        shift_px = math.hypot(self.x_px - other.x_px, self.y_px - other.y_px)
        return (shift_px + abs(self.radius_px - other.radius_px)) / self.radius_px

    def mask(self, height_px: int, width_px: int) -> Array:
        """Return which pixels lie inside the disc. The array is cached, and therefore read-only."""
        return _mask(self, height_px, width_px)

    def crop(self, grey: Array, size_px: int) -> Array:
        """Cut out the square around the disc, and resize it to (size_px, size_px) float32."""
        height_px, width_px = grey.shape
        room_px = min(self.x_px, self.y_px, width_px - self.x_px, height_px - self.y_px)
        pad_px = max(0, math.ceil(self.radius_px - room_px + 0.01))
        if pad_px:
            # Where the sensor cuts the disc, its edge is repeated. Black would look like a bubble's
            # wall.
            grey = np.pad(grey, pad_px, mode="edge")
        x, y, radius = self.x_px + pad_px, self.y_px + pad_px, self.radius_px
        square = Image.fromarray(grey.astype(np.float32, copy=False)).resize(
            (size_px, size_px),
            Image.Resampling.BILINEAR,
            box=(x - radius, y - radius, x + radius, y + radius),
        )
        return np.asarray(square)


@dataclass(frozen=True)
class AlignedDisc(Disc):
    """A disc in which the direction of the magnetic meridian is known."""

    meridian_deg: float  # at the zenith, clockwise from the top of the picture


@lru_cache(maxsize=8)
def _mask(disc: Disc, height_px: int, width_px: int) -> Array:
    y, x = np.ogrid[:height_px, :width_px]
    mask = np.asarray(np.hypot(x + 0.5 - disc.x_px, y + 0.5 - disc.y_px) <= disc.radius_px)
    mask.setflags(write=False)
    return mask


@cache
def round_mask(size_px: int) -> Array:
    """Return which pixels are sky in a square that `Disc.crop` made."""
    return Disc.inscribed(size_px, size_px).mask(size_px, size_px)
