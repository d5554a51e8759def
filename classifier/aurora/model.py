from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import torch
from scipy.special import softmax

from classifier.aurora.familiarity import Familiarity
from classifier.aurora.network import BACKBONES, CnnTransformer, Preset, TransformerHead
from classifier.aurora.preparation import prepare
from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.models import compute
from classifier.models.explanation import Explanation, MoonAltitudes, as_percent, final_labels
from classifier.models.inference import Runner, reduced_type
from classifier.sky.disc import Disc

# Between the two likeliest classes, in logits. Reduced precision seldom moves it by more.
CLOSE_CALL = 0.3
NOT_MOON = [index for index, name in enumerate(AURORA.classes) if name != "moon"]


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
        return self._shares(self._checked(prepared, self._reader(self._quick(prepared))))

    def explain(
        self, prepared: Array, moon_altitudes_deg: MoonAltitudes = ()
    ) -> tuple[Array, list[Explanation]]:
        maps = self._quick(prepared)
        reader = cast(TransformerHead, self._reader.network)
        tokens = reader.tokens(compute.to_device(maps).to(self._reader.dtype))
        state = reader.class_state(tokens).requires_grad_()
        logits = reader.head(state)
        shares = self._shares(self._checked(prepared, logits.float().numpy(force=True)))
        labels = final_labels(AURORA, shares, moon_altitudes_deg)
        evidence = _pull_towards(labels, tokens, state, logits).reshape(len(maps), *maps.shape[2:])
        strange = self.familiarity.strangeness(maps) > 1
        return shares, [
            Explanation(cells, self.preset.sky_radius, label, unfamiliar=unfamiliar)
            for cells, label, unfamiliar in zip(
                as_percent(evidence), labels, strange.tolist(), strict=True
            )
        ]

    @cached_property
    def _quick(self) -> Runner:
        return Runner.optimized(self.network.backbone, reduced_type())

    @cached_property
    def _reader(self) -> Runner:
        return Runner.optimized(self.network.reader, reduced_type())

    @cached_property
    def _exact(self) -> Runner:
        return Runner.optimized(self.network)

    def _shares(self, logits: Array) -> Array:
        return np.asarray(softmax(logits / self.temperature, axis=1))

    def _checked(self, prepared: Array, logits: Array) -> Array:
        """Close calls are run again in float32, so that a label does not depend on the machine."""
        # Without the Moon too, since its position may rule it out. An overflow is no clear call.
        margins = [np.diff(np.sort(part)[:, -2:])[:, 0] for part in (logits, logits[:, NOT_MOON])]
        close = ~(np.minimum(*margins) > CLOSE_CALL)
        if close.any() and self._quick.dtype != torch.float32:
            logits[close] = self._exact(prepared[close])
        return logits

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
        if preset.backbone.partition(".")[0] not in BACKBONES:
            raise ValueError(f"{preset.backbone} is not a backbone that this version runs")
        network = CnnTransformer(preset)
        compute.load_weights(network, weights)
        familiarity = Familiarity(weights["landmarks"], settings["farthest_familiar"])
        return cls(preset, network, familiarity, settings["temperature"])


def _pull_towards(
    labels: list[str], tokens: torch.Tensor, state: torch.Tensor, logits: torch.Tensor
) -> Array:
    """(N, cells): how much each cell adds to the lead of its frame's label over the other classes.

    The class token starts as the mean of the cells, so each adds its share to the `state` that the
    head sees. Going back through the blocks too gives much the same map, slowly.
    """
    chosen = logits[range(len(labels)), [AURORA.classes.index(label) for label in labels]]
    [slope] = torch.autograd.grad((chosen - logits.mean(1)).sum(), state)
    pull = (slope[:, None] * (tokens - tokens.mean(1, keepdim=True))).sum(2)
    return pull.float().numpy(force=True)
