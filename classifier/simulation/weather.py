"""Simulates what lies below the airglow: cloud, town lights and twilight."""

import numpy as np
from scipy.special import ndtri

from classifier.common.arrays import Array
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.textures import Texture, any_direction, log_uniform, sigmoid


def cloud_deck(camera: SimulatedCamera, curvature: float) -> Array:
    """Return where each ray meets the deck, in deck heights. Distances shrink near the horizon."""
    distance = np.sin(camera.zenith_rad) / (np.cos(camera.zenith_rad) + curvature)
    return np.asarray(distance * np.exp(1j * camera.azimuth_rad))


class Weather:
    def __init__(self, rng: np.random.Generator, camera: SimulatedCamera) -> None:
        self.camera = camera
        self.deck = cloud_deck(camera, rng.uniform(0.1, 0.5))
        size, elongation = log_uniform(rng, 0.25, 1.6), log_uniform(rng, 1, 2.3)
        self.shapes = Texture.random(rng, size, rng.uniform(1.4, 2.3), elongation)
        self.billows = Texture.random(rng, size / 2, rng.uniform(1.4, 2.1), elongation)
        self.billow_contrast = log_uniform(rng, 0.015, 0.25)
        self.wind_per_hour = rng.uniform(2, 10) * any_direction(rng)
        self.edge_softness = log_uniform(rng, 0.15, 0.7)
        self.thickest = min(rng.uniform(0.6, 1.6), 1)  # stars shine through the thinner decks
        self.cloud_brightness = log_uniform(rng, 0.35, 3)
        self.towns = np.zeros_like(camera.zenith_rad)
        for _ in range(rng.poisson(1.5)):
            self.towns += rng.exponential(0.4) * self._glow(
                rng, rng.uniform(1, 12), rng.uniform(0.12, 0.45)
            )
        self.dusk = self._glow(rng, rng.uniform(0.4, 1.5), rng.uniform(0.25, 0.8))

    def cloud(self, hours: float, cover: float) -> Array:
        """Return a mask that is 1 where there is cloud, over about the share `cover` of the sky."""
        if cover <= 0:
            return np.zeros_like(self.camera.zenith_rad)
        shapes = self.shapes.at(self.deck + self.wind_per_hour * hours)
        return sigmoid((shapes + ndtri(min(cover, 0.999))) / self.edge_softness)

    def seen_from_ground(
        self, sky: Array, cloud: Array, hours: float, lighting: Array | float = 0.0
    ) -> Array:
        """Return `sky` as seen through `cloud`, which is lit by the sky, towns and `lighting`."""
        if not cloud.any():
            return np.asarray(sky + self.towns)
        billows = np.exp(
            self.billow_contrast * self.billows.at(self.deck + self.wind_per_hour * hours)
        )
        glow = (self.cloud_brightness * (np.median(sky) + self.towns) + lighting) * billows
        opacity = self.thickest * cloud
        return np.asarray(sky * (1 - opacity) + glow * opacity + self.towns)

    def _glow(self, rng: np.random.Generator, narrowness: float, height_rad: float) -> Array:
        zenith_rad = self.camera.zenith_rad
        along = np.sin(zenith_rad) * np.cos(self.camera.azimuth_rad - rng.uniform(0, 2 * np.pi))
        return np.asarray(np.exp(narrowness * (along - 1) - np.cos(zenith_rad) / height_rad))
