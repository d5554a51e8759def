"""The end of the classify stage: from a whole night's starlight to each frame's cloud cover."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.common.arrays import Array
from classifier.pipeline.geometry import Geometry
from classifier.sky.stars.cloud import cloud_cover

# In brighter twilight, stars fade and cameras shorten their exposures.
DARK_BELOW_DEG = -12.0
# Where aurora drowns the stars for no longer than this, and the cover is much the same on both
# sides, it is carried across.
BRIDGED_S, SAME_COVER = 20 * 60, 0.25
# Moonlit thin cloud hides aurora but few stars, and a rescaled frame cannot show that they are
# dimmed. Between these covers such a frame is left to its label.
UNSURE_UNDER_THE_MOON = (0.1, 0.5)


class StarFrame(NamedTuple):
    time_s: float
    sun_altitude_deg: float
    moon_altitude_deg: float
    corrupt: bool
    starlight: Array | None


def cloud_covers(frames: Sequence[StarFrame], geometry: Geometry) -> list[float | None]:
    """Return each frame's cover from 0 to 1, or None. The frames are in time order."""
    covers: list[float | None] = [None] * len(frames)
    stars = geometry.calibration
    dark = {
        place: frame.starlight
        for place, frame in enumerate(frames)
        if frame.starlight is not None
        and frame.sun_altitude_deg < DARK_BELOW_DEG
        and not frame.corrupt
    }
    if not (stars and stars.clear and dark):
        return covers
    times_s = [frames[place].time_s for place in dark]
    measured = cloud_cover(stars.sightlines, stars.clear, times_s, np.stack([*dark.values()]))
    low, high = UNSURE_UNDER_THE_MOON
    for place, cover in zip(dark, _bridged(np.array(times_s), measured).tolist(), strict=True):
        unsure = stars.clear.rescaled and frames[place].moon_altitude_deg > 0 and low < cover < high
        covers[place] = None if unsure or np.isnan(cover) else round(cover, 2)
    return covers


def _bridged(times_s: Array, covers: Array) -> Array:
    known = np.isfinite(covers)
    if not known.any():
        return covers
    gaps = np.searchsorted(times_s[known], times_s)
    short = np.diff(times_s[known], prepend=-np.inf, append=np.inf) <= BRIDGED_S
    steady = np.abs(np.diff(covers[known], prepend=0, append=0)) <= SAME_COVER
    between = np.interp(times_s, times_s[known], covers[known])
    return np.where(~known & (short & steady)[gaps], between, covers)
