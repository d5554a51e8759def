"""The folders that a build is given, and the slow results that it keeps in order to resume."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Self

import numpy as np

from classifier.common.arrays import Array
from classifier.starters.builds.real_skies import RealSky, labelled_frames
from classifier.tasks import OR
from classifier.training.datasets import LabelledFrame


@dataclass
class Workshop:
    work: Path
    reference: Path

    @classmethod
    def from_arguments(cls) -> Self:
        """The work folder is the only argument."""
        if len(sys.argv) != 2 or not os.environ.get("NIGHTGLOW_REFERENCE_DATA"):
            sys.exit("Set NIGHTGLOW_REFERENCE_DATA, and give a work folder.")
        Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
        return cls(Path(sys.argv[1]), Path(os.environ["NIGHTGLOW_REFERENCE_DATA"]))

    def kept(self, name: str, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        """Return the arrays that are kept under this name, after making them if there are none."""
        path = self.work / f"{name}.npz"
        if not path.exists():
            np.savez(partial := path.with_stem(f"{name}-partial"), allow_pickle=False, **make())
            partial.replace(path)
        with np.load(path) as arrays:
            return dict(arrays)

    @cached_property
    def frames(self) -> list[tuple[LabelledFrame, str, int]]:
        return list(labelled_frames(self.reference))

    @cached_property
    def skies(self) -> list[RealSky]:
        def make() -> dict[str, Array]:
            return {
                f"{number};{OR.join(sky.classes)};{sky.camera};{sky.fold}": sky.light
                for number, sky in enumerate(starmap(RealSky.of, self.frames))
            }

        described = ((key.split(";"), light) for key, light in self.kept("skies", make).items())
        return [
            RealSky(light, frozenset(label.split(OR)), camera, int(fold))
            for (_, label, camera, fold), light in described
        ]
