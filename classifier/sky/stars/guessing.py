"""Rough lenses from one frame's peaks, with no earlier fit to start from.

Two stars and two peaks fix a scale, a turn and a centre. Every such pairing of the brightest is
tried, and scored by how many other stars then land on peaks.
"""

import math

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens
from classifier.sky.lens_fitting import USUAL_CURVE
from classifier.sky.stars.catalogue import stars_above
from classifier.sky.stars.peaks import Peaks

PAIRED_STARS, PAIRED_PEAKS = 22, 40
SCORED_STARS, SCORED_PEAKS = 60, 150
LOWEST_DEG = 24.0
# The disc's rim may lie this far from the zenith, and the zenith this share of it from the centre.
RIM_DEG = (58.0, 115.0)
OFF_CENTRE = 0.25
CELLS_PER_RADIUS = 100
# A guess has the wrong curve and no tilt, so it misses by about this much: a degree.
BLUR_CELLS = 1.2


class Guesser:
    def __init__(self, peaks: Peaks, disc: Disc) -> None:
        self.disc = disc
        # The disc becomes the unit circle.
        points = (peaks.points[:SCORED_PEAKS] - complex(disc.x_px, disc.y_px)) / disc.radius_px
        self.evidence = _evidence_map(points)
        paired = points[:PAIRED_PEAKS].astype(np.complex64)
        first, second = np.nonzero(~np.eye(len(paired), dtype=bool))
        self.starts, self.steps = paired[first], paired[second] - paired[first]

    def guesses(
        self, time_s: float, place_deg: tuple[float, float], most: int, curve: float = USUAL_CURVE
    ) -> list[tuple[float, Lens]]:
        """Return the best lenses that differ from each other, each after its score."""
        rays = stars_above(time_s, place_deg, LOWEST_DEG, SCORED_STARS).rays
        found = []
        for mirrored in (False, True):
            unit = Lens(Disc(0, 0, 1), mirrored=mirrored, curve=curve)
            stars = unit.project(rays).astype(np.complex64)
            turns, centres = self._pairings(stars[:PAIRED_STARS])
            scores = self._scores(turns, centres, stars[:PAIRED_STARS])
            best = np.argsort(-scores)[:300]
            turns, centres = turns[best], centres[best]
            scores = self._scores(turns, centres, stars)
            for _ in range(most):
                if not scores.any():
                    break
                i = scores.argmax()
                found.append((float(scores[i]), self._lens(unit, turns[i], centres[i])))
                scores[np.abs(turns - turns[i]) + np.abs(centres - centres[i]) < 0.05] = 0
        return sorted(found, key=lambda guess: -guess[0])[:most]

    def _pairings(self, stars: Array) -> tuple[Array, Array]:
        """Return the complex factor and the centre of each pairing that a camera could have."""
        first, second = np.triu_indices(len(stars), 1)
        steps = stars[second] - stars[first]
        apart = np.abs(steps) > 0.3  # stars that are close together say little about the turn
        turns = self.steps / steps[apart, None]
        centres = self.starts - turns * stars[first[apart], None]
        near = np.flatnonzero(centres.real**2 + centres.imag**2 < OFF_CENTRE**2)
        turns, centres = turns.ravel()[near], centres.ravel()[near]
        rim_deg = 90 / np.maximum(np.abs(turns), 1e-6)
        possible = (rim_deg > RIM_DEG[0]) & (rim_deg < RIM_DEG[1])
        return turns[possible], centres[possible]

    def _scores(self, turns: Array, centres: Array, stars: Array) -> Array:
        cells = (turns[:, None] * stars + centres[:, None] + (2 + 2j)) * CELLS_PER_RADIUS
        places = cells.imag.astype(np.int32) * len(self.evidence) + cells.real.astype(np.int32)
        return np.asarray(self.evidence.take(places).sum(1))

    def _lens(self, unit: Lens, turn: complex, centre: complex) -> Lens:
        x_px, y_px, radius_px = self.disc.x_px, self.disc.y_px, self.disc.radius_px
        centre, turn = complex(centre) * radius_px, complex(turn) * radius_px
        disc = Disc(x_px + centre.real, y_px + centre.imag, abs(turn))
        return Lens(disc, 90, math.degrees(np.angle(turn)), unit.mirrored, unit.curve)


def _evidence_map(points: Array) -> Array:
    """Map the log odds that a star at each place was seen, rather than met a peak by chance."""
    evidence = np.zeros((4 * CELLS_PER_RADIUS,) * 2, np.float32)
    cells = (points + (2 + 2j)) * CELLS_PER_RADIUS
    down, right = np.mgrid[-4:5, -4:5].reshape(2, -1)
    rows, columns = cells.imag.astype(int)[:, None] + down, cells.real.astype(int)[:, None] + right
    miss = np.abs(columns + 0.5 + 1j * (rows + 0.5) - cells[:, None]) / BLUR_CELLS
    # Faint peaks, and those that crowd on a tree or a caption, are more easily met by chance.
    crowd = (np.abs(points - points[:, None]) < 0.15).sum(1) / 0.15**2
    density = (0.5 * (np.arange(len(points)) + 20) + 0.25 * crowd) / CELLS_PER_RADIUS**2
    odds = np.exp(-(miss**2) / 2) / (8 * BLUR_CELLS**2 * density[:, None])
    np.maximum.at(evidence, (rows, columns), np.log1p(odds))
    return evidence
