"""Finding the sky's disc, by a Hough transform on the direction of edges."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.sky.contrast import percentile, resize, stretch, to_grey, without_spikes
from classifier.sky.disc import Disc

WORKING_SIZE_PX = 96
# The radii to try, as shares of the picture's shorter side. The Moon's glare is smaller than the
# first. The second is over a half because a sensor may cut the disc.
RADIUS_RANGE = (0.27, 0.66)
# On a wide sensor the disc may reach the sides, and so be this share of the longer side.
WIDEST_RADIUS = 0.54
# Below this share of a full rim there is no circle, and the picture is taken to be all sky.
MIN_RIM_SHARE = 0.06


def find_disc(frames: Iterable[Array]) -> Disc:
    """Find the disc that is common to one or more frames of the same size.

    With several frames, aurora and cloud average out and only the rim stays sharp.
    """
    thumbnails = []
    for pixels in frames:
        height_px, width_px = pixels.shape[:2]
        scale = WORKING_SIZE_PX / min(height_px, width_px)
        small = resize(
            _without_hot_pixels(to_grey(pixels)), round(width_px * scale), round(height_px * scale)
        )
        # The square root favours the dim rim over bright features inside it.
        thumbnails.append(np.sqrt(stretch(small, clip_percent=2) + 0.02))
    picture = np.mean(thumbnails, axis=0)
    points, inward, strength = _edges(picture)
    rough, rim_share = _vote(points, inward, strength, picture.shape)
    if rim_share < MIN_RIM_SHARE:
        return Disc.inscribed(height_px, width_px)
    return _refine(rough, points, inward, strength).scaled(1 / scale)


def _without_hot_pixels(grey: Array) -> Array:
    """In a thumbnail each would be a bright spot, unless it is averaged with very many others."""
    step = max(1, min(grey.shape) // WORKING_SIZE_PX)
    if step > 12:
        return grey
    levels, flat = np.sort(grey[::step, ::step], axis=None), without_spikes(grey)
    return np.where(grey - flat > (percentile(levels, 90) - percentile(levels, 2)) / 4, flat, grey)


def _edges(picture: Array) -> tuple[Array, Array, Array]:
    """Find the edge pixels of a picture.

    Return their positions as complex x + iy, the unit direction in which the picture brightens at
    each, and their strengths from 0 to 1.
    """
    slope = ndimage.gaussian_filter(picture, 1.0, order=(0, 1), mode="nearest") + (
        1j * ndimage.gaussian_filter(picture, 1.0, order=(1, 0), mode="nearest")
    )
    steepness = np.abs(slope)
    rows, columns = np.nonzero(steepness > 0.008)
    steepness = steepness[rows, columns]
    points = columns + 0.5 + 1j * (rows + 0.5)
    # Strength saturates, so that a long faint rim outvotes a short bright arc.
    return points, slope[rows, columns] / steepness, steepness / (steepness + 0.06)


def _vote(
    points: Array, inward: Array, strength: Array, shape: tuple[int, ...]
) -> tuple[Disc, float]:
    """Return the circle that most edges point into, and roughly the share of its rim they cover."""
    smallest_px, largest_px = (share * WORKING_SIZE_PX for share in RADIUS_RANGE)
    radii = np.arange(smallest_px, max(largest_px, WIDEST_RADIUS * min(max(shape), 2 * min(shape))))
    centres = points + radii[:, None] * inward
    rows, columns = np.floor(centres.imag).astype(int), np.floor(centres.real).astype(int)
    inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    cells = (np.arange(len(radii))[:, None] * shape[0] + rows) * shape[1] + columns
    weights = np.broadcast_to(strength, cells.shape)[inside]
    counts = np.bincount(cells[inside], weights, len(radii) * shape[0] * shape[1])
    votes = counts.astype(np.float32).reshape(len(radii), *shape)
    votes = ndimage.uniform_filter(votes, 3)
    votes = ndimage.uniform_filter(votes, (1, 3, 3))
    ring, row, column = np.unravel_index(votes.argmax(), votes.shape)
    disc = Disc(float(column) + 0.5, float(row) + 0.5, float(radii[ring]))
    # A disc that the sensor cuts from side to side shows only a part of its rim.
    in_view = np.arcsin(min(1, min(shape) / 2 / disc.radius_px)) / (np.pi / 2)
    return disc, float(votes.max() * 9 / (2 * np.pi * disc.radius_px * in_view))


def _refine(disc: Disc, points: Array, inward: Array, strength: Array) -> Disc:
    """Improve a disc by least squares on the edges that lie near its rim and face its centre."""
    for _ in range(3):
        outward = points - complex(disc.x_px, disc.y_px)
        distance_px = np.abs(outward) + 1e-9
        outward = outward / distance_px
        miss_px = distance_px - disc.radius_px
        facing = np.clip(-(inward * outward.conj()).real, 0, 1) ** 8
        weight = strength * facing * np.exp(-((miss_px / 3) ** 2))
        design = np.column_stack([outward.real, outward.imag, np.ones(len(points))])
        # The ridge term keeps the fit stable when only one side of the rim is visible.
        normal = (design.T * weight) @ design + np.eye(3)
        x, y, radius = np.linalg.solve(normal, design.T @ (weight * miss_px)).tolist()
        disc = Disc(disc.x_px + x, disc.y_px + y, disc.radius_px + radius)
    return disc
