"""The direction in the sky that each pixel looks at."""

from dataclasses import dataclass

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.disc import Disc

EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Lens:
    """An equidistant fisheye lens. By default, north is up and east is to the right."""

    disc: Disc
    half_angle_deg: float = 90.0
    north_deg: float = 0.0  # where north lies, clockwise from the top of the picture
    mirrored: bool = False  # east lies anticlockwise from north

    def directions(self, x_px: Array, y_px: Array) -> tuple[Array, Array]:
        """Return the zenith angle and azimuth (east of north) of these pixels, in radians."""
        right, up = x_px - self.disc.x_px, self.disc.y_px - y_px
        zenith_rad = np.hypot(right, up) / self.disc.radius_px * np.radians(self.half_angle_deg)
        azimuth_rad = np.arctan2(right, up) - np.radians(self.north_deg)
        return zenith_rad, -azimuth_rad if self.mirrored else azimuth_rad

    def pixels(self, zenith_rad: Array, azimuth_rad: Array) -> tuple[Array, Array]:
        """Return the x and y of these directions. This is the inverse of `directions`."""
        distance_px = zenith_rad / np.radians(self.half_angle_deg) * self.disc.radius_px
        bearing_rad = (-azimuth_rad if self.mirrored else azimuth_rad) + np.radians(self.north_deg)
        return (
            self.disc.x_px + distance_px * np.sin(bearing_rad),
            self.disc.y_px - distance_px * np.cos(bearing_rad),
        )


def layer_position_km(zenith_rad: Array, azimuth_rad: Array, height_km: float) -> Array:
    """Return where lines of sight meet a layer, as complex east + i north.

    Distances are measured along the layer, from the point above the station.
    """
    layer_radius_km = EARTH_RADIUS_KM + height_km
    arc_rad = zenith_rad - np.arcsin(EARTH_RADIUS_KM / layer_radius_km * np.sin(zenith_rad))
    return np.asarray(layer_radius_km * arc_rad * (np.sin(azimuth_rad) + 1j * np.cos(azimuth_rad)))


def van_rhijn(zenith_rad: Array, height_km: float) -> Array:
    """Return how many times brighter a thin, even layer looks here than at the zenith."""
    sine = EARTH_RADIUS_KM / (EARTH_RADIUS_KM + height_km) * np.sin(zenith_rad)
    return np.asarray(1 / np.sqrt(1 - sine**2))
