"""Simulated frames that keep a class alive when the new labels have none of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from classifier.common.arrays import Array
from classifier.readers import RawFrame
from classifier.simulation.airglow import NIGHT_HOURS, AirglowNight
from classifier.simulation.aurora import AuroraNight, Conditions
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.textures import log_uniform
from classifier.training.datasets import DataSet, LabelledFrame

FRAMES_A_CLASS = 40
SIZE_PX = 160


@dataclass(frozen=True)
class SimulatedFrame(LabelledFrame):
    pixels: Array = field(kw_only=True, compare=False)

    def read(self) -> RawFrame:
        return RawFrame(self.pixels)


def with_rehearsal(data: DataSet, classes: Iterable[str]) -> DataSet:
    """Its frames, and after them simulated ones of those classes, each from a camera of its own."""
    frames = list(data.frames)
    for name in classes:
        for number in range(FRAMES_A_CLASS):
            rng = np.random.default_rng([number, data.task.classes.index(name), 7])
            camera, night = SimulatedCamera(rng, SIZE_PX), f"simulated {name} {number}"
            pixels = SCENES[data.task.name](name, camera, rng)
            frames.append(
                SimulatedFrame(
                    Path(night), frozenset({name}), night, 0, camera.lens.disc, pixels=pixels
                )
            )
    return replace(data, frames=frames)


def _airglow(name: str, camera: SimulatedCamera, rng: np.random.Generator) -> Array:
    while True:
        frame = AirglowNight.random(rng, camera).frame(rng.uniform(0, NIGHT_HOURS))
        if frame.label == name:
            return frame.pixels


def _aurora(name: str, camera: SimulatedCamera, rng: np.random.Generator) -> Array:
    bright = log_uniform(rng, 2, 20)
    conditions = {
        "arc": Conditions(bright, rng.uniform(0, 0.1)),
        "diffuse": Conditions(diffuse=bright / 2),
        "discrete": Conditions(bright, rng.uniform(0.75, 1)),
        "cloudy": Conditions(cloud_cover=rng.uniform(0.6, 1.3)),
        "moon": Conditions(cloud_cover=rng.uniform(-0.5, 1)),
        "no-aurora": Conditions(),
    }
    moonlight = log_uniform(rng, 1, 12) * (name == "moon")
    return AuroraNight(rng, camera, log_uniform(rng, 0.6, 14), moonlight).frame(0, conditions[name])


SCENES: dict[str, Callable[[str, SimulatedCamera, np.random.Generator], Array]] = {
    "bubbles": _airglow,
    "aurora": _aurora,
}
