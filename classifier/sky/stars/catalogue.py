"""The bright stars, and where they stand at a time and place."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import erfa
import numpy as np

from classifier.common.arrays import Array
from classifier.sky.lens import EARTH_RADIUS_KM

UNIX_EPOCH_JD = 2440587.5


class Stars(NamedTuple):
    """Stars in order of brightness."""

    rays: Array  # (stars, 3): unit vectors of east, north and up
    flux: Array  # 1 at magnitude 0
    redness: Array  # B - V, from about 0 for blue stars to 1.6 for red ones


def stars_above(
    time_s: float, place_deg: tuple[float, float], elevation_deg: float, most: int | None = None
) -> Stars:
    """Return the brightest stars above an elevation, at a Unix time."""
    directions, flux, redness = catalogue()
    rays = directions @ sky_to_ground(time_s, place_deg).T
    chosen = np.flatnonzero(rays[:, 2] > np.sin(np.radians(elevation_deg)))[:most]
    return Stars(rays[chosen], flux[chosen], redness[chosen])


def moon_ray(time_s: float, place_deg: tuple[float, float]) -> Array:
    """Return the direction of the Moon, as a unit vector of east, north and up."""
    from_centre = (
        sky_to_ground(time_s, place_deg) @ erfa.moon98(UNIX_EPOCH_JD, time_s / 86_400)["p"]
    )
    from_here = from_centre - [0, 0, EARTH_RADIUS_KM * 1000 / erfa.DAU]
    return np.asarray(from_here / np.linalg.norm(from_here))


def sky_to_ground(time_s: float, place_deg: tuple[float, float]) -> Array:
    """Return the matrix that turns J2000 directions into east, north and up.

    Nutation, aberration and refraction are left out. Together they are under 0.05° above 20°.
    """
    days = time_s / 86_400
    latitude, longitude = np.radians(place_deg)
    precession = erfa.pmat76(UNIX_EPOCH_JD, days)
    sidereal_rad = erfa.gmst82(UNIX_EPOCH_JD, days) + longitude
    return np.asarray(erfa.rx(np.pi / 2 - latitude, erfa.rz(sidereal_rad + np.pi / 2, precession)))


@cache
def catalogue() -> tuple[Array, Array, Array]:
    """Return the J2000 direction, the flux and the redness of each star, brightest first."""
    table = np.loadtxt(Path(__file__).with_name("bright_stars.csv"), delimiter=",")
    return erfa.s2c(*np.radians(table[:, :2].T)), 10 ** (-0.4 * table[:, 2]), table[:, 3]
