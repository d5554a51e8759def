"""A night in one picture: a cut through the zenith from every frame, side by side."""

import numpy as np

from classifier.arrays import Array
from classifier.nights.timeline import Timeline
from classifier.sky.contrast import stretch, to_bytes
from classifier.sky.disc import Disc

CUT_PX = 160
WIDTH_PX = 1440


def zenith_cuts(grey: Array, disc: Disc) -> Array:
    """(2, CUT_PX) counts across the disc: top to bottom, and left to right."""
    square = disc.crop(grey, CUT_PX)
    middle = slice(CUT_PX // 2 - 2, CUT_PX // 2 + 2)
    # The median keeps stars from leaving streaks.
    return np.stack([np.median(square[:, middle], axis=1), np.median(square[middle], axis=0)])


def frame_in_each_column(timeline: Timeline, width_px: int = WIDTH_PX) -> Array:
    """On a true time axis from the first frame to the end of the last; -1 in gaps."""
    edges_s = np.linspace(timeline.times_s[0], timeline.ends_s[-1], width_px + 1)
    latest = np.searchsorted(timeline.times_s, edges_s[1:]) - 1
    return np.where(timeline.ends_s[latest] > edges_s[:-1], latest, -1)


def draw_keogram(cuts: Array, timeline: Timeline) -> Array:
    """(frames, CUT_PX) counts -> (CUT_PX, WIDTH_PX, 2) uint8: grey, and alpha that is 0 in gaps.

    One stretch serves the whole night. Usable frames set it, so that twilight cannot wash it out.
    """
    sets_the_stretch = np.zeros(cuts.shape, bool)
    margin_px = CUT_PX // 16
    sets_the_stretch[timeline.usable if timeline.usable.any() else ..., margin_px:-margin_px] = True
    frames = frame_in_each_column(timeline)
    grey = to_bytes(stretch(cuts, sets_the_stretch) ** 0.7)[frames].T
    alpha = np.broadcast_to(np.where(frames < 0, 0, 255).astype(np.uint8), grey.shape)
    return np.ascontiguousarray(np.stack([grey & alpha, alpha], axis=-1))
