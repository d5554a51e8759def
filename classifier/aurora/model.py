from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.special import softmax

from classifier import compute
from classifier.arrays import Array
from classifier.aurora.familiarity import Familiarity
from classifier.aurora.network import CnnTransformer, Preset
from classifier.aurora.preparation import prepare
from classifier.explanation import Explanation, as_percent
from classifier.sky.disc import Disc
from classifier.tasks import AURORA


@dataclass
class AuroraModel:
    preset: Preset
    network: CnnTransformer
    familiarity: Familiarity
    temperature: float = 1.0
    task = AURORA
    kind = "cnn-transformer"

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        return prepare(pixels, disc, self.preset.size_px, self.preset.sky_radius)

    def predict(self, prepared: Array) -> Array:
        return np.asarray(softmax(compute.infer(self.network, prepared) / self.temperature, axis=1))

    def explain(self, prepared: Array) -> tuple[Array, list[Explanation]]:
        shares, explanations = [], []
        for batch in compute.batches(prepared):
            maps = compute.infer(self.network.backbone, batch)
            logits, evidence = self._look(maps)
            shares.append(softmax(logits / self.temperature, axis=1))
            explanations += [
                Explanation(
                    as_percent(cells),
                    self.preset.sky_radius,
                    AURORA.classes[chosen],
                    unfamiliar=bool(strangeness > 1),
                )
                for cells, chosen, strangeness in zip(
                    evidence, logits.argmax(1), self.familiarity.strangeness(maps), strict=True
                )
            ]
        return np.concatenate(shares), explanations

    def _look(self, maps: Array) -> tuple[Array, Array]:
        """Logits, and each cell's pull towards the winning class: its token times the gradient."""
        reader = self.network.reader.eval()
        tokens = reader.tokens(compute.to_device(maps)).detach().requires_grad_()
        logits = reader.logits(tokens)
        [slope] = torch.autograd.grad((logits.amax(1) - logits.mean(1)).sum(), tokens)
        pull = (slope.mean(1, keepdim=True) * (tokens - tokens.mean(1, keepdim=True))).sum(2)
        return logits.numpy(force=True), pull.numpy(force=True).reshape(len(maps), *maps.shape[2:])

    def settings(self) -> dict[str, Any]:
        return {
            "preset": asdict(self.preset),
            "temperature": self.temperature,
            "farthest_familiar": self.familiarity.farthest,
        }

    def weights(self) -> dict[str, Array]:
        return {**compute.weights_of(self.network), "landmarks": self.familiarity.landmarks}

    @classmethod
    def restore(cls, settings: dict[str, Any], weights: dict[str, Array]) -> Self:
        preset = Preset(**settings["preset"])
        compute.architecture(preset.backbone)
        network = CnnTransformer(preset)
        compute.load_weights(network, weights)
        familiarity = Familiarity(weights["landmarks"], settings["farthest_familiar"])
        return cls(preset, network, familiarity, settings["temperature"])
