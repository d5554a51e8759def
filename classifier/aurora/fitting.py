"""Training the CNN-transformer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from classifier import compute
from classifier.arrays import Array
from classifier.aurora.augmentation import augment
from classifier.aurora.model import AuroraModel
from classifier.training.loop import Progress, Schedule, set_loss, train

BATCH_FRAMES = 32


@dataclass(frozen=True)
class Examples:
    skies: Array  # (N, size, size), from `whole_sky`; may be a memory map
    allowed: Array  # (N, 6) bool: a label is a set of classes
    weights: Array  # (N,): how often each is drawn, relative to the others


def fit(
    model: AuroraModel,
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> None:
    network = model.network
    chances = examples.weights / examples.weights.sum()

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        chosen = rng.choice(len(chances), BATCH_FRAMES, p=chances)
        prepared = np.stack([augment(examples.skies[i], model.preset, rng) for i in chosen])
        _hold_frozen_layers(network)
        logits = network(compute.to_device(prepared))
        return set_loss(logits, torch.tensor(examples.allowed[chosen], device=logits.device), 0.05)

    train(network, batch_loss, schedule, checkpoint, progress)


def _hold_frozen_layers(network: nn.Module) -> None:
    """A frozen layer must keep its statistics too."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and not layer.weight.requires_grad:
            layer.eval()
