"""Measuring the light at the places where the bright stars and the Moon should be."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.lens import Lens
from classifier.sky.stars.catalogue import Stars, moon_ray, stars_above
from classifier.sky.stars.peaks import working_picture, working_reduction

STARS = 100
LOWEST_DEG = 25.0
# The stars move a twentieth of a degree in half this time, so fast cameras' frames share places.
STEP_S = 24
RING_PX = 4.6
MOON_WITHIN_DEG = 3.0

# The star's own box of 3 x 3 pixels, and a ring of boxes in which the nth faces the (n + 6)th.
_CENTRES = np.append(0, RING_PX * np.exp(2j * np.pi * np.arange(12) / 12))
_BOX_ROWS, _BOX_COLUMNS = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)
ROWS = _BOX_ROWS + np.rint(_CENTRES.imag).astype(int)
COLUMNS = _BOX_COLUMNS + np.rint(_CENTRES.real).astype(int)


@dataclass(frozen=True)
class Sightlines:
    """All that is needed to say where a camera's stars are at any time."""

    lens: Lens
    place_deg: tuple[float, float]
    clock_offset_min: int = 0  # added to the frames' times, it gives UT

    def stars_at(self, time_s: float) -> Stars:
        return _stars(self._step(time_s), self.place_deg)

    def starlight(self, grey: Array, time_s: float) -> Array:
        """Return the counts of each of `stars_at`, and their noise, with the shape (2, STARS).

        The noise is infinite for a star that is outside the picture, or where it is saturated.
        """
        picture = working_picture(grey)
        lens = self.lens.scaled(1 / working_reduction(grey.shape))
        places, inside = _boxes(lens, self._step(time_s), self.place_deg, picture.shape)
        pixels = picture.take(places)
        boxes = pixels.sum(0)
        # Opposite boxes are averaged, which takes out a slope in the background.
        around = np.sort(boxes[1:7] + boxes[7:], axis=0) / 2
        background = (around[2] + around[3]) / 2
        noise = 1.3 * (around[4] - around[1])
        # Six values say little about the noise, and no star is quieter than the usual sky.
        noise = np.maximum(noise, np.sort(noise)[STARS // 3])
        blinded = (background >= 8.9 * pixels.max()) | ~inside | (noise <= 0)
        return np.array([boxes[0] - background, np.where(blinded, np.inf, noise)], np.float32)

    def shows_moon(self, grey: Array, time_s: float) -> bool:
        """Return whether the brightest part of a frame is where the Moon should be."""
        point = _moon_point(self.lens, self._step(time_s), self.place_deg)
        if point is None:
            return False
        reach_px = MOON_WITHIN_DEG * self.lens.px_per_deg
        rows, columns = (
            slice(max(0, int(px - reach_px)), max(0, int(px + reach_px)))
            for px in (point.imag, point.real)
        )
        patch, step = grey[rows, columns], max(1, len(grey) // 64)
        few = grey[::step, ::step]  # of the disc alone, since a caption may be brighter still
        levels = np.sort(few[self.lens.disc.scaled(1 / step).mask(*few.shape)])
        bright = max(
            levels[-len(levels) // 200], np.nextafter(levels[len(levels) * 2 // 3], np.inf)
        )
        return bool(patch.size and np.mean(patch >= bright) > 0.1)

    def _step(self, time_s: float) -> int:
        return round((time_s + 60 * self.clock_offset_min) / STEP_S)


@lru_cache(maxsize=16)
def _stars(step: int, place_deg: tuple[float, float]) -> Stars:
    return stars_above(step * STEP_S, place_deg, LOWEST_DEG, STARS)


@lru_cache(maxsize=2)
def _moon_point(lens: Lens, step: int, place_deg: tuple[float, float]) -> complex | None:
    ray = moon_ray(step * STEP_S, place_deg)
    return complex(lens.project(ray[None])[0]) if ray[2] > 0 else None


@lru_cache(maxsize=2)
def _boxes(
    lens: Lens, step: int, place_deg: tuple[float, float], shape: tuple[int, int]
) -> tuple[Array, Array]:
    """Return places in the flattened picture, (9 pixels, 13 boxes, STARS), and the stars inside."""
    points = lens.project(_stars(step, place_deg).rays)
    rows, columns, edge = points.imag.astype(int), points.real.astype(int), ROWS.max()
    inside = np.abs(points - complex(lens.disc.x_px, lens.disc.y_px)) < lens.disc.radius_px - edge
    inside &= (np.minimum(rows, columns) >= edge) & (rows < shape[0] - edge)
    inside &= columns < shape[1] - edge
    centres = np.where(inside, rows * shape[1] + columns, shape[0] // 2 * shape[1] + shape[1] // 2)
    return (ROWS * shape[1] + COLUMNS)[..., None] + centres, inside
