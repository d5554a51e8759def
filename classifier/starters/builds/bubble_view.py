"""Training the network of the learned view on simulated nights."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from classifier.bubbles.network import FEATURES, MAP_PX, FeatureMaps, ring_weights
from classifier.bubbles.preparation import SKY_RADIUS, prepare
from classifier.bubbles.task import BUBBLES
from classifier.common.arrays import Array
from classifier.models import compute
from classifier.simulation.airglow import NIGHT_HOURS, AirglowNight
from classifier.simulation.handling import misjudge, raise_black, rehandle
from classifier.simulation.lookalikes import hard_night
from classifier.sky.contrast import to_bytes
from classifier.training.loop import Progress, Schedule, set_loss, train

RENDERED_PX = 136
FRAMES_PER_NIGHT = 3
BATCH_FRAMES = 32


@dataclass(frozen=True)
class Scenes:
    prepared: Array  # (N, 2, 112, 112) uint8
    bubble_maps: Array  # (N, 14, 14): the share of each cell that is inside a bubble
    labels: Array
    nights: Array

    def __add__(self, other: "Scenes") -> "Scenes":
        return Scenes(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


def night_for(seed: int, rng: np.random.Generator, size_px: int) -> AirglowNight:
    """Simulate a night. Of every 100,000 seeds, the first half give plain nights, the rest hard."""
    is_hard = seed % 100_000 >= 50_000
    return hard_night(rng, size_px) if is_hard else AirglowNight.random(rng, size_px)


def simulate_scenes(seeds: range) -> Scenes:
    """Simulate a few frames from each of many nights. Every night has a camera of its own."""
    prepared, bubble_maps, labels, nights = [], [], [], []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        night = night_for(seed, rng, RENDERED_PX)
        for hours in rng.uniform(0, NIGHT_HOURS, FRAMES_PER_NIGHT):
            frame = night.frame(hours)
            if frame.label == "unsure":
                continue
            disc = misjudge(night.camera.lens.disc, rng)
            prepared.append(to_bytes(prepare(rehandle(raise_black(frame.pixels, rng), rng), disc)))
            inside = frame.depletion > max(0.4 * frame.depth, 0.025)
            bubble_maps.append(disc.inner(SKY_RADIUS).crop(inside, MAP_PX))
            labels.append(frame.label)
            nights.append(seed)
    return Scenes(np.stack(prepared), np.stack(bubble_maps), np.array(labels), np.array(nights))


class ViewWithHeads(nn.Module):
    """The view's network, with two heads that are used in training.

    `what` gives the frame's class, and `where` gives the cells that lie in a bubble.
    """

    def __init__(self, maps: FeatureMaps) -> None:
        super().__init__()
        self.maps = maps
        self.rings = nn.Buffer(torch.from_numpy(ring_weights()))
        self.what = nn.Linear(len(self.rings) * FEATURES, len(BUBBLES.classes))
        self.where = nn.Conv2d(FEATURES, 1, 1)

    def forward(self, prepared: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        maps = self.maps(prepared)
        by_ring = torch.einsum("nchw,rhw->nrc", maps, self.rings)
        return self.what(by_ring.flatten(1)), self.where(maps)[:, 0]


def new_view_with_heads() -> ViewWithHeads:
    torch.manual_seed(0)
    return ViewWithHeads(FeatureMaps(pretrained=True))


def train_view(
    network: ViewWithHeads, scenes: Scenes, schedule: Schedule, checkpoint: Path, progress: Progress
) -> None:
    allowed = scenes.labels[:, None] == np.array(BUBBLES.classes)

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        chosen = rng.integers(len(allowed), size=BATCH_FRAMES)
        images, truth = scenes.prepared[chosen], scenes.bubble_maps[chosen]
        turns, step = int(rng.integers(4)), int(rng.choice([-1, 1]))
        images, truth = (np.rot90(a, turns, (-2, -1))[..., ::step] for a in (images, truth))
        what, where = network(compute.to_device(images))
        misplaced = nn.functional.binary_cross_entropy_with_logits(
            where, torch.tensor(truth.copy(), device=where.device)
        )
        return set_loss(what, torch.tensor(allowed[chosen], device=what.device), 0.02) + misplaced

    train(network, batch_loss, schedule, checkpoint, progress)
