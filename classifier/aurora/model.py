"""A trained aurora model, which classifies frames and explains its labels."""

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
from classifier.sky.contrast import resize
from classifier.sky.disc import Disc, round_mask

# A frame is a close call if its two likeliest classes are within this many logits. Reduced
# precision seldom changes that margin by more.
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
        preset = self.preset
        return prepare(pixels, disc, preset.size_px, preset.sky_radius, preset.colour)

    def predict(self, prepared: Array) -> Array:
        return self._shares(
            self._with_close_calls_rerun(prepared, self._reader(self._backbone(prepared)))
        )

    def explain(
        self, prepared: Array, moon_altitudes_deg: MoonAltitudes = ()
    ) -> tuple[Array, list[Explanation]]:
        maps = self._backbone(prepared)
        reader = cast(TransformerHead, self._reader.network)
        tokens = reader.tokens(compute.to_device(maps).to(self._reader.dtype))
        state = reader.class_state(tokens).requires_grad_()
        logits = reader.head(state)
        shares = self._shares(
            self._with_close_calls_rerun(prepared, logits.float().numpy(force=True))
        )
        labels = final_labels(AURORA, shares, moon_altitudes_deg)
        evidence = _evidence_for(labels, tokens, state, logits).reshape(len(maps), *maps.shape[2:])
        # A cell that is mostly beyond the rim, or barely responds, only echoes the others.
        side_px = maps.shape[2]
        evidence *= np.linalg.norm(maps, axis=1) * resize(round_mask(64), side_px, side_px)
        strange = self.familiarity.strangeness(maps) > 1
        return shares, [
            Explanation(cells, self.preset.sky_radius, label, unfamiliar=unfamiliar)
            for cells, label, unfamiliar in zip(
                as_percent(evidence), labels, strange.tolist(), strict=True
            )
        ]

    @cached_property
    def _backbone(self) -> Runner:
        return Runner.optimized(self.network.backbone, reduced_type())

    @cached_property
    def _reader(self) -> Runner:
        return Runner.optimized(self.network.reader, reduced_type())

    @cached_property
    def _exact(self) -> Runner:
        return Runner.optimized(self.network)

    def _shares(self, logits: Array) -> Array:
        return np.asarray(softmax(logits / self.temperature, axis=1))

    def _with_close_calls_rerun(self, prepared: Array, logits: Array) -> Array:
        """Run close calls again in float32, so that a label does not depend on the machine."""
        # The margin is also checked without the Moon class, which the Moon's position may rule out.
        # A margin that overflowed to NaN counts as close.
        margins = [np.diff(np.sort(part)[:, -2:])[:, 0] for part in (logits, logits[:, NOT_MOON])]
        close = ~(np.minimum(*margins) > CLOSE_CALL)
        if close.any() and self._backbone.dtype != torch.float32:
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


def _evidence_for(
    labels: list[str], tokens: torch.Tensor, state: torch.Tensor, logits: torch.Tensor
) -> Array:
    """Return (N, cells): how much each cell adds to the label's lead over the other classes.

    The class token starts as the mean of the cells, so each cell adds its share to the `state` that
    the head sees. Taking gradients back through the transformer's blocks as well gives much the
    same map, but is slow.
    """
    chosen = logits[range(len(labels)), [AURORA.classes.index(label) for label in labels]]
    [slope] = torch.autograd.grad((chosen - logits.mean(1)).sum(), state)
    pull = (slope[:, None] * (tokens - tokens.mean(1, keepdim=True))).sum(2)
    return pull.float().numpy(force=True)
