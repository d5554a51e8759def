"""Simulated frames of each class of the bubble task, for rehearsal."""

import numpy as np

from classifier.common.arrays import Array
from classifier.simulation.airglow import NIGHT_HOURS, AirglowNight
from classifier.simulation.camera import SimulatedCamera


def simulate_frame(label: str, camera: SimulatedCamera, rng: np.random.Generator) -> Array:
    """Draw frames from random nights until one has this label, and return its pixels."""
    while True:
        frame = AirglowNight.random(rng, camera).frame(rng.uniform(0, NIGHT_HOURS))
        if frame.label == label:
            return frame.pixels
