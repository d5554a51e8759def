"""What the models that are one of timm's networks share. Both papers compare with such models."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from torch import nn

from classifier.common.arrays import Array
from classifier.models import compute
from classifier.models.explanation import Explanation, MoonAltitudes, final_labels
from classifier.models.inference import Runner
from classifier.tasks import Task

BATCH_FRAMES = 16


class TimmModel(ABC):
    """A network that turns prepared frames into logits, and gives no evidence for its labels."""

    task: Task

    def __init__(self, architecture: str, size_px: int, network: nn.Module) -> None:
        self.architecture, self.size_px, self.network = architecture, size_px, network

    @classmethod
    @abstractmethod
    def untrained(cls, architecture: str, size_px: int) -> Self:
        """Return a model with random weights, without downloading anything."""

    def predict(self, prepared: Array) -> Array:
        return np.asarray(softmax(Runner(self.network, BATCH_FRAMES)(prepared), axis=1))

    def explain(
        self, prepared: Array, moon_altitudes_deg: MoonAltitudes = ()
    ) -> tuple[Array, list[Explanation]]:
        shares = self.predict(prepared)
        labels = final_labels(self.task, shares, moon_altitudes_deg)
        return shares, [Explanation(supports=label) for label in labels]

    def settings(self) -> dict[str, Any]:
        return {"architecture": self.architecture, "size_px": self.size_px}

    def weights(self) -> dict[str, Array]:
        return compute.weights_of(self.network)

    @classmethod
    def restore(cls, settings: dict[str, Any], weights: dict[str, Array]) -> Self:
        model = cls.untrained(compute.architecture(settings["architecture"]), settings["size_px"])
        compute.load_weights(model.network, weights)
        return model
