"""A night in one picture: a cut through the zenith from every frame, side by side."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.nights.timeline import Timeline
from classifier.sky.contrast import stretch, to_bytes
from classifier.sky.lens import Lens

CUT_PX = 160
WIDTH_PX = 1440
# A sample covers no time, so it is drawn as a stripe: this share of the night, or at least so long.
SAMPLE_SHARE, SAMPLE_MIN_S = 0.01, 60


def zenith_cuts(grey: Array, lens: Lens, reach_deg: float) -> Array:
    """Return the counts along two lines through the zenith, with the shape (2, CUT_PX).

    The first line runs from north to south, and the second from east to west. Each reaches
    `reach_deg` from the zenith.
    """
    lines = ndimage.map_coordinates(grey, _cut_pixels(lens, reach_deg), order=1, mode="nearest")
    # The median of three neighbouring lines keeps stars from leaving streaks.
    return np.asarray(np.sort(lines, axis=0)[1])


@lru_cache(maxsize=2)
def _cut_pixels(lens: Lens, reach_deg: float) -> Array:
    """Return the rows and columns to sample, each with the shape (3 lines, 2 cuts, CUT_PX)."""
    along = 1 - (2 * np.arange(CUT_PX) + 1) / CUT_PX
    aside = np.array([-1j, 0, 1j])[:, None, None] * 3 / CUT_PX
    places = (along + aside) * np.array([1, 1j])[:, None]  # north + i east
    x_px, y_px = lens.pixels(np.abs(places) * np.radians(reach_deg), np.angle(places))
    return np.stack([y_px - 0.5, x_px - 0.5])


def time_axis_s(timeline: Timeline) -> tuple[float, float]:
    """Return the times at a keogram's left and right edges. They always differ."""
    return float(timeline.times_s[0]), float(_drawn_ends_s(timeline)[-1])


def _drawn_ends_s(timeline: Timeline) -> Array:
    stripe_s = max(SAMPLE_MIN_S, SAMPLE_SHARE * np.ptp(timeline.times_s))
    return np.where(timeline.samples, timeline.times_s + stripe_s, timeline.ends_s)


def frame_in_each_column(timeline: Timeline, width_px: int = WIDTH_PX) -> Array:
    """Return the index of the frame that each column of a keogram shows, or -1 in a gap.

    The columns are evenly spaced in time, from the first frame to the end of the last.
    """
    edges_s = np.linspace(*time_axis_s(timeline), width_px + 1)
    latest = np.searchsorted(timeline.times_s, edges_s[1:]) - 1
    return np.where(_drawn_ends_s(timeline)[latest] > edges_s[:-1], latest, -1)


def draw_keogram(cuts: Array, timeline: Timeline) -> Array:
    """Draw a keogram from counts with the shape (frames, CUT_PX).

    The result is uint8 with the shape (CUT_PX, WIDTH_PX, 2): a grey level, and an alpha that is 0
    in gaps. The whole night gets the same contrast stretch. It is set by the usable frames, so that
    twilight cannot wash out the picture.
    """
    sets_the_stretch = np.zeros(cuts.shape, bool)
    margin_px = CUT_PX // 16
    sets_the_stretch[timeline.usable if timeline.usable.any() else ..., margin_px:-margin_px] = True
    frames = frame_in_each_column(timeline)
    grey = to_bytes(stretch(cuts, sets_the_stretch) ** 0.7)[frames].T
    alpha = np.broadcast_to(np.where(frames < 0, 0, 255).astype(np.uint8), grey.shape)
    return np.ascontiguousarray(np.stack([grey & alpha, alpha], axis=-1))
