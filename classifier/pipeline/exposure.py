"""One frame as the classify stage and training take it."""

from dataclasses import dataclass
from functools import cached_property

from classifier.common.arrays import Array
from classifier.pipeline.geometry import Geometry
from classifier.sky.contrast import to_grey
from classifier.sky.disc import Disc
from classifier.sky.horizon import above_horizon


@dataclass(frozen=True)
class Exposure:
    """A frame's pixels, with what is known about the sky in them."""

    pixels: Array
    geometry: Geometry
    moon_altitude_deg: float | None = None  # None: the time or the place is unknown
    time_s: float | None = None  # Unix time; without it the stars are not measured

    @cached_property
    def grey(self) -> Array:
        return to_grey(self.pixels)


def sky_of(exposure: Exposure) -> tuple[Array, Disc]:
    """Return the grey picture and the disc that a model is given, for training as for labelling."""
    geometry = exposure.geometry
    return above_horizon(exposure.grey, geometry.disc, geometry.sky_share)
