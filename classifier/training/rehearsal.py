"""Rehearsal: training on simulated frames as well, so that a model does not forget a class.

This matters most when the new labels have no frame of that class.
"""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from classifier.common.arrays import Array
from classifier.readers import RawFrame
from classifier.simulation.camera import SimulatedCamera
from classifier.training.datasets import DataSet, LabelledFrame

FRAMES_A_CLASS = 40
SIZE_PX = 160


@dataclass(frozen=True)
class SimulatedFrame(LabelledFrame):
    pixels: Array = field(kw_only=True, compare=False)

    def read(self) -> RawFrame:
        return RawFrame(self.pixels)


def with_rehearsal(data: DataSet, classes: Iterable[str]) -> DataSet:
    """Return the data set with simulated frames of these classes added after its own.

    Each simulated frame comes from a different camera.
    """
    simulate_frame = pkgutil.resolve_name(data.task.simulator)
    frames = list(data.frames)
    for name in classes:
        for number in range(FRAMES_A_CLASS):
            rng = np.random.default_rng([number, data.task.classes.index(name), 7])
            camera, night = SimulatedCamera(rng, SIZE_PX), f"simulated {name} {number}"
            pixels = simulate_frame(name, camera, rng)
            frames.append(
                SimulatedFrame(
                    Path(night), frozenset({name}), night, 0, camera.lens.disc, pixels=pixels
                )
            )
    return replace(data, frames=frames)
