"""Fractal noise that can be sampled anywhere, so that a pattern moves with time."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from classifier.common.arrays import Array

TILE_PX = 256
TILES_PER_SLOPE = 12


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def any_direction(rng: np.random.Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


def sigmoid(x: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(x / 2))


@dataclass(frozen=True)
class Texture:
    """A random pattern over the complex plane, with mean 0 and standard deviation 1."""

    tile: Array
    feature_size: float
    turn: complex
    origin_px: complex
    elongation: float

    @classmethod
    def random(
        cls, rng: np.random.Generator, feature_size: float, slope: float, elongation: float = 1.0
    ) -> "Texture":
        """Make a random texture. `slope` is its spectral slope: 1.2 is ragged and 3 is smooth."""
        tile = _tile(round(slope, 1), int(rng.integers(TILES_PER_SLOPE)))
        return cls(
            tile, feature_size, any_direction(rng), complex(*rng.uniform(0, TILE_PX, 2)), elongation
        )

    def at(self, position: Array) -> Array:
        turned = position * (self.turn * TILE_PX / 16 / self.feature_size)
        rows = (turned.imag + self.origin_px.imag) % TILE_PX
        columns = (turned.real / self.elongation + self.origin_px.real) % TILE_PX
        return np.asarray(ndimage.map_coordinates(self.tile, [rows, columns], order=1))


@cache
def _tile(slope: float, seed: int) -> Array:
    cycles = np.fft.fftfreq(TILE_PX, 1 / TILE_PX)
    amplitude = (np.hypot(cycles[:, None], cycles) ** 2 + 4**2) ** (-slope / 2)
    white = np.random.default_rng(seed).normal(size=(TILE_PX, TILE_PX))
    tile = np.fft.ifft2(np.fft.fft2(white) * amplitude).real
    return np.pad((tile - tile.mean()) / tile.std(), (0, 1), mode="wrap").astype(np.float32)
