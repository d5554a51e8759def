"""How much time each frame stands for."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from classifier.arrays import Array

NEAREST_INTERVALS = 9
# Two sample frames seven hours apart are not fourteen hours of watching.
MAX_CADENCE_S = 3600


def covered_seconds(times_s: Array, nominal_cadence_s: float) -> Array:
    """For increasing times: up to the next frame, or one local cadence before a gap or the end.

    A gap is an interval of more than twice the local cadence.
    """
    if len(times_s) < 2:
        return np.full(len(times_s), nominal_cadence_s, dtype=float)
    intervals_s = np.diff(times_s)
    width = min(NEAREST_INTERVALS, len(intervals_s))
    medians_s = np.minimum(
        np.median(sliding_window_view(intervals_s, width), axis=1), MAX_CADENCE_S
    )
    # At either end the window stops sliding, and so still holds the nearest nine.
    cadence_s = medians_s[np.clip(np.arange(len(times_s)) - width // 2, 0, len(medians_s) - 1)]
    to_next_s = np.append(intervals_s, np.inf)
    # Times are stored to the microsecond; rounding must not turn one dropped frame into a gap.
    return np.where(to_next_s <= 2 * cadence_s + 1e-5, to_next_s, cadence_s)
