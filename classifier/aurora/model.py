from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from classifier import compute
from classifier.arrays import Array
from classifier.aurora.network import CnnTransformer, Preset
from classifier.aurora.preparation import prepare
from classifier.sky.disc import Disc
from classifier.tasks import AURORA
from classifier.training.model_file import Manifest


@dataclass
class AuroraModel:
    preset: Preset
    network: CnnTransformer
    temperature: float = 1.0
    task = AURORA

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        return prepare(pixels, disc, self.preset.size_px, self.preset.sky_radius)

    def predict(self, prepared: Array) -> Array:
        return np.asarray(softmax(compute.infer(self.network, prepared) / self.temperature, axis=1))

    def settings(self) -> dict[str, Any]:
        return {"preset": asdict(self.preset), "temperature": self.temperature}

    def weights(self) -> dict[str, Array]:
        return compute.weights_of(self.network)

    @classmethod
    def restore(cls, manifest: Manifest, weights: dict[str, Array]) -> Self:
        preset = Preset(**manifest.settings["preset"])
        network = CnnTransformer(preset)
        compute.load_weights(network, weights)
        return cls(preset, network, manifest.settings["temperature"])
