"""Least squares on a lens's values, from rays and the places where they were seen."""

import math

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.disc import Disc
from classifier.sky.lens import SKY_GRID, Lens

USUAL_CURVE = -0.035
# What lenses are usually like, in the order of `_values`. This steadies a fit to few stars.
USUAL = np.array([0, 0, 0, 0, USUAL_CURVE, 0, 0, 0, 0])
SPREAD = np.array([*[np.inf] * 4, 0.05, 8, 8, 0.012, 0.012])
TILT_EAST = 5


def improved(lens: Lens, rays: Array, misses: Array, scale_px: float) -> tuple[Lens, Array]:
    """Take one step of robust least squares, and also return the covariance for misses of 1 px.

    `misses` lead from where the lens puts the rays to where they were seen, as complex x + iy.
    Those much longer than `scale_px` count for little.
    """
    slopes, values = _slopes(lens, rays), _values(lens)
    weighted = slopes.T * np.tile(1 / (1 + np.abs(misses / scale_px) ** 2), 2)
    pull = (scale_px / SPREAD) ** 2
    covariance = np.linalg.pinv(weighted @ slopes + np.diag(pull), hermitian=True)
    slope = weighted @ np.concatenate([misses.real, misses.imag]) + pull * (USUAL - values)
    return _with_values(lens, values + covariance @ slope), covariance


def errors_deg(lens: Lens, covariance: Array, rms_px: float) -> tuple[float, float]:
    """Return the standard errors of a direction above 30°, and of the tilt towards the east."""
    slopes, variance = _slopes(lens, SKY_GRID), covariance * rms_px**2 / 2
    direction_px = math.sqrt(np.sum((slopes @ variance) * slopes) / len(SKY_GRID))
    return direction_px / lens.px_per_deg, math.sqrt(variance[TILT_EAST, TILT_EAST])


def _slopes(lens: Lens, rays: Array) -> Array:
    """Return how each ray's x, and then each one's y, changes with each of the lens's values."""
    step = 1e-5
    changed = _values(lens) + step * np.eye(len(USUAL))
    moved = np.array([_with_values(lens, values).project(rays) for values in changed])
    slopes = (moved - lens.project(rays)).T / step
    return np.concatenate([slopes.real, slopes.imag])


def _values(lens: Lens) -> Array:
    shape = lens.curve, lens.tilt_east_deg, lens.tilt_north_deg, lens.stretch_x
    disc = lens.disc.x_px, lens.disc.y_px, lens.px_per_deg
    return np.array([*disc, lens.north_deg, *shape, lens.stretch_diagonal])


def _with_values(lens: Lens, values: Array) -> Lens:
    x_px, y_px, px_per_deg, north_deg, curve, *others = values.tolist()
    # Any rim will do while fitting. This one is a radian from the axis.
    disc = Disc(x_px, y_px, math.degrees(px_per_deg) * (1 + curve))
    return Lens(disc, math.degrees(1), north_deg % 360, lens.mirrored, curve, *others)
