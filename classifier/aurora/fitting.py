"""Training the CNN-transformer: first its reader on a frozen backbone, then the two together."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn

from classifier.aurora.augmentation import augment
from classifier.aurora.familiarity import MAX_LANDMARKS, Familiarity
from classifier.aurora.model import AuroraModel
from classifier.aurora.network import CnnTransformer, Preset
from classifier.common.arrays import Array, stack_on_disk
from classifier.models import compute
from classifier.models.inference import Runner
from classifier.training.loop import Schedule, set_loss, train
from classifier.training.recipes import TrainingOptions

BATCH_FRAMES = 32
MAX_VIEWS_EACH = 8


@dataclass(frozen=True)
class Examples:
    skies: Array  # (N, size, size), from `whole_sky`; may be a memory map
    allowed: Array  # (N, 6) bool: a label is a set of classes
    weights: Array  # (N,): how often each is drawn, relative to the others
    spared: Array | None = None  # (6,) bool: classes that the network knows, and these barely show


@dataclass(frozen=True)
class FittingPlan:
    preset: Preset
    frozen: Schedule | None
    whole: Schedule | None
    frozen_views: int = 4000  # augmented frames that go through the frozen backbone, once each
    still_layers: tuple[str, ...] = ()  # of the backbone, by prefix: these never learn
    # With few labels, batch statistics drift to the training cameras' and cost accuracy.
    still_statistics: bool = False
    varies_tone: bool = True
    smoothing: float = 0.05

    def slowed(self, share: float) -> "FittingPlan":
        frozen, whole = (
            stage and replace(stage, learning_rate=share * stage.learning_rate)
            for stage in (self.frozen, self.whole)
        )
        return replace(self, frozen=frozen, whole=whole)

    def with_steps(self, steps: int | None) -> "FittingPlan":
        """Its last stage made that long."""
        if steps and self.whole:
            return replace(self, whole=replace(self.whole, steps=steps))
        if steps and self.frozen:
            return replace(self, frozen=replace(self.frozen, steps=steps))
        return self


@dataclass(frozen=True)
class Memory:
    """What an earlier model says of its own landmarks. It goes on saying so as it learns more."""

    maps: torch.Tensor
    shares: torch.Tensor

    @classmethod
    def of(cls, model: AuroraModel) -> "Memory":
        side_px, landmarks = model.preset.map_px, model.familiarity.landmarks
        maps = compute.to_device(landmarks[..., None, None].repeat(side_px, 2).repeat(side_px, 3))
        with torch.no_grad():
            return cls(maps, model.network.reader.eval()(maps).softmax(1))

    def loss(self, reader: nn.Module, rng: np.random.Generator) -> torch.Tensor:
        chosen = rng.integers(len(self.maps), size=BATCH_FRAMES)
        return nn.functional.cross_entropy(reader(self.maps[chosen]).float(), self.shares[chosen])


def fit(
    plan: FittingPlan,
    examples: Examples,
    options: TrainingOptions,
    start: AuroraModel | None = None,
) -> AuroraModel:
    """From ImageNet weights, unless it is given a model to go on from, which it uses up."""
    torch.manual_seed(0)
    network = start.network if start else CnnTransformer(plan.preset, pretrained=True)
    compute.place(network)
    trainer = Trainer(plan, examples, network, options, Memory.of(start) if start else None)
    if plan.frozen:
        maps, sources = trainer.feature_maps(plan.frozen_views)
        trainer.train_reader(plan.frozen, maps, sources)
    if plan.whole:
        trainer.train_whole(plan.whole)
        maps, _ = trainer.feature_maps(2 * MAX_LANDMARKS)
    return AuroraModel(plan.preset, network, Familiarity.learn(maps))


@dataclass
class Trainer:
    plan: FittingPlan
    examples: Examples
    network: CnnTransformer
    options: TrainingOptions
    memory: Memory | None = None

    def train_reader(self, schedule: Schedule, maps: Array, sources: Array) -> None:
        def batch_loss(rng: np.random.Generator) -> torch.Tensor:
            chosen = rng.integers(len(maps), size=BATCH_FRAMES)
            return self._loss(self.network.reader(compute.to_device(maps[chosen])), sources[chosen])

        self._train(self.network.reader, batch_loss, schedule, "reader.pt")

    def train_whole(self, schedule: Schedule) -> None:
        still: list[nn.Module] = [
            layer
            for name, layer in self.network.backbone.cnn.named_modules()
            if name.startswith(self.plan.still_layers)
            or (self.plan.still_statistics and isinstance(layer, nn.BatchNorm2d))
        ]
        for layer in still:
            layer.requires_grad_(False)

        def batch_loss(rng: np.random.Generator) -> torch.Tensor:
            for layer in still:
                layer.eval()
            chosen = rng.choice(len(self.examples.allowed), BATCH_FRAMES, p=self._chances())
            return self._loss(self.network(compute.to_device(self._augmented(chosen, rng))), chosen)

        self._train(self.network, batch_loss, schedule, "whole.pt")

    def feature_maps(self, count: int) -> tuple[Array, Array]:
        """Of about `count` augmented frames, each example in its proportion; and which each is."""
        rng = np.random.default_rng(0)
        count = min(count, MAX_VIEWS_EACH * len(self.examples.allowed))
        sources = np.searchsorted(
            np.cumsum(self._chances()), (rng.permutation(count) + 0.5) / count
        )
        parts = np.array_split(sources, math.ceil(count / BATCH_FRAMES))
        maps = (Runner(self.network.backbone)(self._augmented(part, rng)) for part in parts)
        return stack_on_disk(part.astype(np.float16) for part in maps), sources

    def _chances(self) -> Array:
        return np.asarray(self.examples.weights / self.examples.weights.sum())

    def _augmented(self, chosen: Array, rng: np.random.Generator) -> Array:
        plan = self.plan
        return np.stack(
            [augment(self.examples.skies[i], plan.preset, rng, plan.varies_tone) for i in chosen]
        )

    def _loss(self, logits: torch.Tensor, chosen: Array) -> torch.Tensor:
        spared = self.examples.spared
        return set_loss(
            logits,
            torch.tensor(self.examples.allowed[chosen], device=logits.device),
            self.plan.smoothing,
            None if spared is None else torch.tensor(spared, device=logits.device),
        )

    def _train(
        self,
        part: nn.Module,
        batch_loss: Callable[[np.random.Generator], torch.Tensor],
        schedule: Schedule,
        name: str,
    ) -> None:
        checkpoint = self.options.checkpoints and self.options.checkpoints / name

        def whole_loss(rng: np.random.Generator) -> torch.Tensor:
            return batch_loss(rng) + (
                self.memory.loss(self.network.reader, rng) if self.memory else 0
            )

        train(part, whole_loss, schedule, checkpoint, self.options.progress)
