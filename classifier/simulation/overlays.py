"""Lays simulated bubbles over real frames."""

import numpy as np
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.simulation.airglow import JUDGED_RADIUS, LAYER_HEIGHT_KM, AirglowFrame
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.depletions import BubbleTrain
from classifier.simulation.lookalikes import roughened
from classifier.simulation.textures import log_uniform
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens, layer_position_km


def sky_camera(disc: Disc, size_px: int, rng: np.random.Generator) -> SimulatedCamera:
    """Make a camera that has this disc, and is turned at random."""
    lens = Lens(disc, rng.uniform(75, 90), rng.uniform(0, 360), bool(rng.random() < 0.5))
    return SimulatedCamera(rng, size_px, lens)


def random_bubbles(
    camera: SimulatedCamera, rng: np.random.Generator, shallowest: float
) -> AirglowFrame:
    """Return a frame without pixels, whose bubbles are in view and at least this deep."""
    layer_km = layer_position_km(camera.zenith_rad, camera.azimuth_rad, LAYER_HEIGHT_KM)
    judged = np.abs(camera.position) < JUDGED_RADIUS
    while True:
        train = BubbleTrain(rng, log_uniform(rng, shallowest, 0.7), -1, rng.uniform(60, 180))
        if rng.random() < 0.75:
            train = roughened(train, rng)
        else:  # straight and plain
            train.raggedness_km = train.twist_km = train.striation = 0
            train.depletions = [band for band in train.depletions if not band.fork_slope]
        missing = train.missing_share(layer_km.astype(np.complex64), rng.uniform(0, 4))
        missing = ndimage.gaussian_filter(missing, rng.uniform(0.002, 0.012) * camera.size_px)
        beside, depth = np.percentile(missing[judged], [10, 97]).tolist()
        if depth - beside >= shallowest:  # a bubble that fills the view shows no depth
            return AirglowFrame(np.empty(0), missing, depth, True, 0, 0)


def lay_bubbles(light: Array, depletion: Array) -> Array:
    """Take that share of the light above the dark level away, but leave the stars and the noise."""
    reach_px = max(5, len(light) // 64 | 1)
    return np.asarray(light - depletion * ndimage.median_filter(light, reach_px))
