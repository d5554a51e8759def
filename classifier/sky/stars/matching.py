"""Refining a rough lens until its stars lie on the peaks, and judging whether that is chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from classifier.common.arrays import Array
from classifier.sky import lens_fitting
from classifier.sky.lens import Lens
from classifier.sky.stars.catalogue import stars_above
from classifier.sky.stars.peaks import Peaks, independent_frames

STARS_A_FRAME = 140
LOWEST_DEG = 20.0
# Stars are matched within these multiples of the final tolerance, in turn.
TOLERANCES = (4, 3, 2.2, 1.6, 1.2, 1, 1)
TOLERANCE_DEG, LEAST_TOLERANCE_PX = 0.45, 1.1
CURVES = (-0.2, 0.15)
MOST_STRETCH = 0.08
FRAME_SPACING_PX = 1e5  # frames lie side by side in one tree, too far apart to share a match


@dataclass(frozen=True)
class Match:
    """A lens, and the stars that it puts on peaks."""

    lens: Lens
    offset_s: float  # it was added to the frames' times
    frames: Array  # each star's frame
    predicted: Array  # where the lens puts each star, as complex x + iy
    found: Array  # the peak that it matches, or NaN
    surprises: Array  # of each frame: minus log10 of the chance of matching so many by luck
    surprise: float  # of all the frames together
    rms_deg: float
    error_deg: float  # the standard error of a direction above 30°
    tilt_error_deg: float


class Matcher:
    def __init__(
        self, frames: Sequence[Peaks], place_deg: tuple[float, float], offset_s: float = 0
    ) -> None:
        """`offset_s` is added to the frames' times."""
        rays = [
            stars_above(frame.time_s + offset_s, place_deg, LOWEST_DEG, STARS_A_FRAME).rays
            for frame in frames
        ]
        self.rays, self.offset_s = np.concatenate(rays), offset_s
        self.times_s = [frame.time_s for frame in frames]
        self.frames = np.repeat(np.arange(len(frames)), STARS_A_FRAME)
        points = np.concatenate([f.points + i * FRAME_SPACING_PX for i, f in enumerate(frames)])
        self.points = np.append(points, np.nan)  # the tree's answer where nothing is near
        self.tree = KDTree(_pairs(points))

    def hits(self, lens: Lens) -> int:
        """Count the stars that an unrefined lens puts within a degree of a peak."""
        return int(np.isfinite(self._nearest(lens.project(self.rays), lens.px_per_deg)).sum())

    def refine(self, lens: Lens, tolerances: Sequence[float] = TOLERANCES) -> Match | None:
        """Fit the lens to ever closer matches. Return None if too few stars match."""
        tolerance_px = max(TOLERANCE_DEG * lens.px_per_deg, LEAST_TOLERANCE_PX)
        for multiple in tolerances:
            predicted = lens.project(self.rays)
            misses = self._nearest(predicted, multiple * tolerance_px) - predicted
            matched = np.isfinite(misses)
            if matched.sum() < 8:
                return None
            lens, covariance = lens_fitting.improved(
                lens, self.rays[matched], misses[matched], multiple * tolerance_px / 2.5
            )
            stretch = math.hypot(lens.stretch_x, lens.stretch_diagonal)
            if not CURVES[0] < lens.curve < CURVES[1] or stretch > MOST_STRETCH:
                return None
        predicted = lens.project(self.rays)
        found = self._nearest(predicted, tolerance_px)
        if not np.isfinite(found).any():
            return None
        rms_px = math.sqrt(np.nanmean(np.abs(found - predicted) ** 2))
        surprises = self._surprises(predicted, found, tolerance_px)
        return Match(
            lens,
            self.offset_s,
            self.frames,
            predicted,
            found,
            surprises,
            self._pooled(surprises),
            rms_px / lens.px_per_deg,
            *lens_fitting.errors_deg(lens, covariance, rms_px),
        )

    def _pooled(self, surprises: Array) -> float:
        """Add up the frames' surprises. Frames close in time share their luck, and count once."""
        counted = independent_frames(self.times_s, np.argsort(-surprises).tolist())
        return float(surprises[counted[0]] + np.maximum(surprises[counted[1:]] - 2, 0).sum())

    def _nearest(self, predicted: Array, within_px: float) -> Array:
        shifts_px = self.frames * FRAME_SPACING_PX
        _, places = self.tree.query(_pairs(predicted + shifts_px), distance_upper_bound=within_px)
        return np.asarray(self.points[places] - shifts_px)

    def _surprises(self, predicted: Array, found: Array, tolerance_px: float) -> Array:
        """Compare each frame's matches with the number that its peaks would give by chance."""
        around = _pairs(predicted + self.frames * FRAME_SPACING_PX)
        matched = np.isfinite(found)
        nearby = self.tree.query_ball_point(around, 20 * tolerance_px, return_length=True)
        # Two stars on one peak are one coincidence.
        once = np.flatnonzero(matched)[np.unique(found[matched], return_index=True)[1]]
        hits = np.bincount(self.frames[once], minlength=len(self.times_s))
        chance = np.bincount(self.frames, nearby + 0.5) / 20**2
        # This is Chernoff's bound on a Poisson tail.
        hits = np.maximum(hits, chance)
        return np.asarray((hits * np.log(hits / chance) - hits + chance) / math.log(10))


def _pairs(points: Array) -> Array:
    return np.column_stack([points.real, points.imag])
