"""How much time each frame stands for."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from classifier.common.arrays import Array

NEAREST_INTERVALS = 9
# A camera that is set to exactly the longest cadence is still a few seconds late at times.
JITTER = 0.02
# Times are stored to the microsecond; rounding must not turn one dropped frame into a gap.
ROUNDING_S = 1e-5


def covered_seconds(times_s: Array, longest_cadence_s: float) -> Array:
    """Return the time that each frame covers, given their times in increasing order.

    A frame covers the time to the next, up to twice the local cadence. Before a longer gap, and
    at the end, it covers one cadence. A sample, which is linked to neither neighbour, covers none.
    """
    longest_s = longest_cadence_s * (1 + JITTER)
    intervals_s = np.diff(times_s)
    linked = _linked(intervals_s, longest_s)
    if not linked.any():
        return np.zeros(len(times_s))
    to_next, to_previous = np.append(linked, False), np.append(False, linked)
    # The intervals around samples are left out, or they would stretch a short run beside them.
    nearest_s = _nearest(intervals_s[linked], np.cumsum(to_previous))
    cadence_s = np.minimum(np.median(nearest_s, axis=1), longest_s)
    to_next_s = np.append(intervals_s, np.inf)
    no_gap = to_next & (to_next_s <= 2 * cadence_s + ROUNDING_S)
    return np.where(no_gap, to_next_s, cadence_s * (to_next | to_previous))


def reaches_next(times_s: Array, longest_cadence_s: float) -> Array:
    """Mark the intervals between frames that are wholly covered. The others are gaps."""
    covered: Array = covered_seconds(times_s, longest_cadence_s)[:-1] >= np.diff(times_s)
    return covered


def _linked(intervals_s: Array, longest_s: float) -> Array:
    """Mark the intervals that are short enough, or are a late or dropped frame in a steady run."""
    if not len(intervals_s):
        return np.zeros(0, bool)
    nearest_s = _nearest(intervals_s, np.arange(len(intervals_s)))
    # The lower median, so that one short and one long interval do not average to a steady run.
    usual_s = np.sort(nearest_s, axis=1)[:, (nearest_s.shape[1] - 1) // 2]
    in_steady_run = (usual_s <= longest_s) & (intervals_s <= 2 * usual_s + ROUNDING_S)
    linked: Array = (intervals_s <= longest_s) | in_steady_run
    return linked


def _nearest(intervals_s: Array, places: Array) -> Array:
    """Return the nine intervals around each of these indices, or all where there are fewer."""
    width = min(NEAREST_INTERVALS, len(intervals_s))
    windows_s = sliding_window_view(intervals_s, width)
    # At either end the window stops sliding, and so still holds the nearest nine.
    nearest_s: Array = windows_s[np.clip(places - width // 2, 0, len(windows_s) - 1)]
    return nearest_s
