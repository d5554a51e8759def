"""Telling a wrong clock from a leaning camera.

A wrong time turns the whole sky about the pole, so the stars still fit, but only with a tilt of
15° cos(latitude) for each hour. Real cameras lean by a few degrees at most. Time zones can
therefore be told apart, except near the poles, and minutes cannot.
"""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from classifier.sky.lens import Lens

SKY_TURN_RAD_PER_S = 2 * math.pi / 86_164.1
# Of the real cameras that were measured, all but one lean by less than the first. That one leans
# by 7°, and an hour would halve its tilt. So between these two limits, a clock is only called wrong
# if mending it makes the tilt this many times smaller.
USUAL_TILT_DEG, UNLIKELY_TILT_DEG = 4.0, 10.0
STRAIGHTER_TIMES = 2.2
# The zones that are not a whole number of hours from UT, as minutes to add to their times.
ODD_OFFSETS_MIN = (210, 150, -210, -270, -330, -390, -570, -630)


def retimed(lens: Lens, latitude_deg: float, later_s: float) -> Lens:
    """Return the lens that fits the same frames if they were really taken this much later."""
    latitude_rad = math.radians(latitude_deg)
    pole = np.array([0, math.cos(latitude_rad), math.sin(latitude_rad)])
    return lens.rotated(Rotation.from_rotvec(-pole * SKY_TURN_RAD_PER_S * later_s).as_matrix())


def clock_offset_min(lens: Lens, tilt_error_deg: float, place_deg: tuple[float, float]) -> int:
    """Return the minutes to add to the times that `lens` was fitted with. 0 is no objection."""

    def tilt_deg(offset_min: int) -> float:
        return retimed(lens, place_deg[0], 60 * offset_min).tilt_deg

    best_min = min(possible_offsets_min(place_deg[1]), key=tilt_deg)
    return best_min if lens.tilt_deg > most_tilt_deg(tilt_deg(best_min), tilt_error_deg) else 0


def most_tilt_deg(least_tilt_deg: float, tilt_error_deg: float) -> float:
    """Return the tilt beyond which a clock is doubted, given the tilt that the best clock needs."""
    limit_deg = np.clip(STRAIGHTER_TIMES * least_tilt_deg, USUAL_TILT_DEG, UNLIKELY_TILT_DEG)
    return float(limit_deg) + 2 * tilt_error_deg


def possible_offsets_min(longitude_deg: float) -> list[int]:
    """List one offset for each hour of the day, and the odd zones near this longitude.

    A day more or less looks almost the same, so the hours are those that include the local zone.
    """
    local_min = -4 * longitude_deg
    first_hour = round(local_min / 120) - 12
    odd = [offset for offset in ODD_OFFSETS_MIN if abs(offset - local_min) < 65]
    return [*range(60 * first_hour, 60 * (first_hour + 24), 60), *odd]
