"""Simulated frames of each class of the aurora task, for rehearsal."""

import numpy as np

from classifier.common.arrays import Array
from classifier.simulation.aurora import AuroraNight, Conditions
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.textures import log_uniform


def simulate_frame(label: str, camera: SimulatedCamera, rng: np.random.Generator) -> Array:
    """Return the pixels of a random sky that has this label."""
    bright = log_uniform(rng, 2, 20)
    conditions = {
        "arc": Conditions(bright, rng.uniform(0, 0.1)),
        "diffuse": Conditions(diffuse=bright / 2),
        "discrete": Conditions(bright, rng.uniform(0.75, 1)),
        "cloudy": Conditions(cloud_cover=rng.uniform(0.6, 1.3)),
        "moon": Conditions(cloud_cover=rng.uniform(-0.5, 1)),
        "no-aurora": Conditions(),
    }
    moonlight = log_uniform(rng, 1, 12) * (label == "moon")
    night = AuroraNight(rng, camera, log_uniform(rng, 0.6, 14), moonlight)
    return night.frame(0, conditions[label])
