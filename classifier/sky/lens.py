"""The direction in the sky that each pixel looks at."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.disc import Disc

EARTH_RADIUS_KM = 6371.0
WIDEST_DEG = 110.0

Angle = TypeVar("Angle", float, Array)


@dataclass(frozen=True)
class Lens:
    """A fisheye lens. By default it is equidistant and level, with north up and east to the right.

    A ray at the angle z from the optical axis lands at a distance from the disc's centre that is
    proportional to z (1 + curve z²), with z in radians.
    """

    disc: Disc
    half_angle_deg: float = 90.0  # from the optical axis to the disc's rim
    north_deg: float = 0.0  # where north lies, clockwise from the top of the picture
    mirrored: bool = False  # east lies anticlockwise from north
    curve: float = 0.0
    tilt_east_deg: float = 0.0  # how far the optical axis leans from the zenith
    tilt_north_deg: float = 0.0
    # Pixels need not be square. These are the shares by which the picture is stretched along x and
    # along its falling diagonal. It is squeezed as much across them.
    stretch_x: float = 0.0
    stretch_diagonal: float = 0.0

    @property
    def px_per_deg(self) -> float:
        """The scale at the optical axis."""
        return self.disc.radius_px / math.degrees(self._bent(math.radians(self.half_angle_deg)))

    @property
    def tilt_deg(self) -> float:
        return math.hypot(self.tilt_east_deg, self.tilt_north_deg)

    @property
    def zenith_px(self) -> tuple[float, float]:
        [zenith] = self.project(np.array([[0.0, 0.0, 1.0]])).tolist()
        return zenith.real, zenith.imag

    def project(self, rays: Array) -> Array:
        """Return where rays of east, north and up land in the picture, as complex x + iy."""
        own = rays @ self._axes()
        east, north = own[..., 0], own[..., 1]
        sine = np.hypot(east, north) + 1e-12
        distance_px = self._bent(np.arctan2(sine, own[..., 2])) * math.degrees(self.px_per_deg)
        towards = ((-east if self.mirrored else east) - 1j * north) / sine
        offsets = distance_px * towards * cmath.rect(1, math.radians(self.north_deg))
        offsets += complex(self.stretch_x, self.stretch_diagonal) * offsets.conj()
        return np.asarray(complex(self.disc.x_px, self.disc.y_px) + offsets)

    def rays(self, points: Array) -> Array:
        """Return the rays that land at complex x + iy. This is the inverse of `project`."""
        offsets = points - complex(self.disc.x_px, self.disc.y_px)
        stretch = complex(self.stretch_x, self.stretch_diagonal)
        offsets = (offsets - stretch * offsets.conj()) / (1 - abs(stretch) ** 2)
        offsets *= cmath.rect(1, -math.radians(self.north_deg))
        angles_rad = np.linspace(0, self._widest_rad(), 1024)
        bent = np.abs(offsets) / math.degrees(self.px_per_deg)
        angle_rad = np.interp(bent, self._bent(angles_rad), angles_rad)
        east = -offsets.real if self.mirrored else offsets.real
        return np.asarray(unit_vectors(angle_rad, np.arctan2(east, -offsets.imag)) @ self._axes().T)

    def directions(self, x_px: Array, y_px: Array) -> tuple[Array, Array]:
        """Return the zenith angle and azimuth (east of north) of these pixels, in radians."""
        east, north, up = np.moveaxis(self.rays(x_px + 1j * y_px), -1, 0)
        return np.arctan2(np.hypot(east, north), up), np.arctan2(east, north)

    def pixels(self, zenith_rad: Array, azimuth_rad: Array) -> tuple[Array, Array]:
        """Return the x and y of these directions. This is the inverse of `directions`."""
        points = self.project(unit_vectors(zenith_rad, azimuth_rad))
        return points.real, points.imag

    def scaled(self, factor: float) -> "Lens":
        """Return the same lens in a picture that was resized by `factor`."""
        return replace(self, disc=self.disc.scaled(factor))

    def with_rim(self, radius_px: float) -> "Lens":
        """Return the same lens with a disc of this radius, or as near to it as the lens reaches."""
        angles_rad = np.linspace(0, min(self._widest_rad(), math.radians(WIDEST_DEG)), 1024)
        px_per_rad = math.degrees(self.px_per_deg)
        rim_rad = float(np.interp(radius_px / px_per_rad, self._bent(angles_rad), angles_rad))
        disc = replace(self.disc, radius_px=self._bent(rim_rad) * px_per_rad)
        return replace(self, disc=disc, half_angle_deg=math.degrees(rim_rad))

    def rotated(self, rotation: Array) -> "Lens":
        """Return the lens of a camera that was turned by this matrix on east, north and up."""
        axes = rotation @ self._axes()
        east, north, up = axes[:, 2].tolist()
        lean_deg = math.degrees(math.atan2(math.hypot(east, north), up))
        tilt_deg = cmath.rect(lean_deg, math.atan2(north, east))
        leaning = replace(self, tilt_east_deg=tilt_deg.real, tilt_north_deg=tilt_deg.imag)
        spin = leaning._axes().T @ axes[:, 0]
        spin_deg = math.degrees(math.atan2(spin[1], spin[0])) * (-1 if self.mirrored else 1)
        return replace(leaning, north_deg=(self.north_deg + spin_deg) % 360)

    def difference_deg(self, other: "Lens") -> float:
        """Return the typical angle between what two lenses see at the same pixel, above 30°."""
        cosines = np.sum(SKY_GRID * other.rays(self.project(SKY_GRID)), axis=1)
        return math.degrees(math.sqrt(np.mean(np.arccos(cosines.clip(-1, 1)) ** 2)))

    def _bent(self, angle_rad: Angle) -> Angle:
        bent: Angle = angle_rad * (1 + self.curve * angle_rad**2)
        return bent

    def _widest_rad(self) -> float:
        """Beyond this angle, a negative curve would fold the picture back on itself."""
        return min(math.pi, (-3 * self.curve) ** -0.5) if self.curve < 0 else math.pi

    def _axes(self) -> Array:
        """Return the camera's own east, north and up, as the columns of a matrix."""
        tilt_rad, towards = math.radians(self.tilt_deg), self.tilt_deg or 1
        east, north = self.tilt_east_deg / towards, self.tilt_north_deg / towards
        sine, sag = math.sin(tilt_rad), math.cos(tilt_rad) - 1
        return np.array(
            [
                [1 + sag * east**2, sag * east * north, sine * east],
                [sag * east * north, 1 + sag * north**2, sine * north],
                [-sine * east, -sine * north, 1 + sag],
            ]
        )


def unit_vectors(zenith_rad: Array, azimuth_rad: Array) -> Array:
    """Return unit vectors of shape (..., 3), whose components are east, north and up."""
    sine = np.sin(zenith_rad)
    parts = sine * np.sin(azimuth_rad), sine * np.cos(azimuth_rad), np.cos(zenith_rad)
    return np.stack(np.broadcast_arrays(*parts), -1)


# Rays spread evenly over the sky above 30°, on a sunflower's spiral.
SKY_GRID = unit_vectors(np.arccos(np.linspace(0.995, 0.505, 50)), np.arange(50) * 2.39996)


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
