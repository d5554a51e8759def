"""Simulates what turns overhead through the night: the stars, the Milky Way and the Moon."""

from datetime import datetime

import erfa
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from classifier.common.arrays import Array
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.textures import Texture, log_uniform
from classifier.sky.stars.catalogue import catalogue, moon_ray, sky_to_ground

TURN_RAD_PER_HOUR = np.radians(15.04)
REAL_STAR_RADIANCE = 1.8  # at magnitude 0; it makes real stars as bright as the invented ones


class Heavens:
    def __init__(
        self,
        rng: np.random.Generator,
        camera: SimulatedCamera,
        latitude_deg: float,
        starlight: float,
        moonlight: float = 0.0,
    ) -> None:
        """`starlight` is about 1 through a narrow filter and 10 in white light."""
        self.camera, self.starlight, self.moonlight = camera, starlight, moonlight
        latitude_rad = np.radians(latitude_deg)
        self.pole = np.array([0, np.cos(latitude_rad), np.sin(latitude_rad)])
        self.galaxy_to_sky = Rotation.from_quat(rng.normal(size=4))
        stars = rng.normal(size=(1500, 3))
        stars[:300, 2] *= 0.15  # crowded along the galactic plane
        self.stars = stars / np.linalg.norm(stars, axis=1, keepdims=True)
        self.star_flux = np.minimum(0.018 * (1 + rng.pareto(1.15, len(stars))), 3)
        self.band_brightness = log_uniform(rng, 0.015, 0.15)
        self.band_width_rad = log_uniform(rng, 0.035, 0.2)
        self.rift_depth = min(rng.uniform(0.2, 1.3), 1)
        self.rift_width_rad = rng.uniform(0.025, 0.07)
        self.clumps = Texture.random(rng, 0.2, rng.uniform(1.3, 1.9))
        self.dust = Texture.random(rng, 0.3, 1.8)
        altitude_rad, azimuth_rad = np.radians(rng.uniform(12, 70)), rng.uniform(0, 2 * np.pi)
        level = np.cos(altitude_rad)
        self.moon = np.array(
            [level * np.sin(azimuth_rad), level * np.cos(azimuth_rad), np.sin(altitude_rad)]
        )
        self.moon_size_rad = rng.uniform(0.02, 0.07)
        self.aureole_rad = rng.uniform(0.08, 0.35)

    def set_to(self, dusk: datetime, place_deg: tuple[float, float]) -> None:
        """Replace the invented stars and Moon by the real ones, for a night that starts then."""
        to_ground = sky_to_ground(dusk.timestamp(), place_deg)
        galaxy_to_equator = erfa.s2c(*erfa.g2icrs([0, np.pi / 2, 0], [0, 0, np.pi / 2])).T
        self.galaxy_to_sky = Rotation.from_matrix(to_ground @ galaxy_to_equator)
        directions, flux, _ = catalogue()
        self.stars, self.star_flux = directions @ galaxy_to_equator, REAL_STAR_RADIANCE * flux
        latitude_rad = np.radians(place_deg[0])
        self.pole = np.array([0, np.cos(latitude_rad), np.sin(latitude_rad)])
        self.moon = moon_ray(dusk.timestamp(), place_deg)

    def radiance(self, hours: float) -> Array:
        galaxy_to_sky = self._turn(hours) * self.galaxy_to_sky
        extinction = np.exp(-0.15 * (1 / (self.camera.rays[..., 2] + 0.03) - 1))
        light = self.starlight * (self._milky_way(galaxy_to_sky) + self._stars(galaxy_to_sky))
        return np.asarray(light * extinction + self.moon_glare(hours))

    def moon_glare(self, hours: float, haze: float = 0.0) -> Array:
        """Return the Moon and its scattered light. `haze`, from 0 to 1, spreads it like cloud."""
        moon = self._turn(hours).apply(self.moon)
        if not self.moonlight or moon[2] < 0:
            return np.zeros_like(self.camera.zenith_rad)
        away_rad = np.arccos(np.clip(self.camera.rays @ moon, -1, 1))
        core = 40 * (1 - haze) ** 3 * np.exp(-((away_rad / self.moon_size_rad) ** 2))
        aureole = (3 - 2 * haze) / (1 + (away_rad / (self.aureole_rad + 0.2 * haze)) ** 2)
        return np.asarray(self.moonlight * (core + aureole + 0.25))

    def _turn(self, hours: float) -> Rotation:
        return Rotation.from_rotvec(-self.pole * TURN_RAD_PER_HOUR * hours)

    def _milky_way(self, galaxy_to_sky: Rotation) -> Array:
        rays = self.camera.rays @ galaxy_to_sky.as_matrix().astype(np.float32)
        longitude, latitude = np.arctan2(rays[..., 1], rays[..., 0]), rays[..., 2]
        place = longitude + 1j * latitude
        bulge = np.exp(-((longitude / 0.8) ** 2))
        band = np.exp(-((latitude / (self.band_width_rad * (1 + 0.6 * bulge))) ** 2))
        dust = self.dust.at(place)
        rift = np.exp(-(((latitude - 0.03 * dust) / self.rift_width_rad) ** 2)) * np.clip(
            bulge + 0.3 * dust, 0, 1
        )
        clumps = np.exp(0.4 * self.clumps.at(place))
        return np.asarray(
            self.band_brightness * band * (0.5 + bulge) * clumps * (1 - self.rift_depth * rift)
        )

    def _stars(self, galaxy_to_sky: Rotation) -> Array:
        east, north, up = galaxy_to_sky.apply(self.stars).T
        x_px, y_px = self.camera.lens.pixels(np.arccos(np.clip(up, -1, 1)), np.arctan2(east, north))
        size_px = self.camera.size_px
        seen = (up > 0) & (x_px >= 0) & (x_px < size_px) & (y_px >= 0) & (y_px < size_px)
        cells = y_px[seen].astype(int) * size_px + x_px[seen].astype(int)
        flux = np.bincount(cells, self.star_flux[seen], size_px**2).reshape(size_px, size_px)
        return np.asarray(ndimage.gaussian_filter(flux, 0.45) * (size_px / 160) ** 1.5)
