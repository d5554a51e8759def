"""The training loop that every network uses."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from classifier.models import compute

SPARED_MARGIN = 0.5

BatchLoss = Callable[[np.random.Generator], torch.Tensor]
Progress = Callable[[int, int, float], None]  # steps done, steps in all, recent mean loss


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    backbone_rate_share: float = 1.0  # pretrained layers may learn more slowly than new ones
    weight_decay: float = 0.02
    # How many times the rate is halved, at evenly spaced steps. With 0, it follows a cosine.
    halvings: int = 0
    seed: int = 0
    report_every: int = 50  # steps between checkpoints and calls of `progress`

    def rate_share(self, step: int) -> float:
        """Return the share of the full learning rate that this step uses."""
        if self.halvings:
            return 0.5 ** (step * (self.halvings + 1) // self.steps)
        warm_up = min(1.0, (step + 1) / (0.05 * self.steps))
        return warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


def show_progress(done: int, total: int, loss: float) -> None:
    print(f"Step {done} of {total}: loss {loss:.3f}", file=sys.stderr)


def set_loss(
    logits: torch.Tensor,
    allowed: torch.Tensor,
    smoothing: float = 0.0,
    spared: torch.Tensor | None = None,
) -> torch.Tensor:
    """Return the cross-entropy for labels that are sets of classes.

    `allowed` (N, classes) marks the classes in each frame's label. A class that is marked in
    `spared` is penalized only in frames where it wins or nearly wins. Otherwise a class without
    examples would be pushed down in every frame, and the network would forget it.
    """
    contest = log_shares = logits.float().log_softmax(1)
    if spared is not None:
        best = log_shares.masked_fill(~allowed, -torch.inf).amax(1, keepdim=True)
        beaten = spared & ~allowed & (log_shares < best - SPARED_MARGIN)
        contest = log_shares.masked_fill(beaten, -torch.inf).log_softmax(1)
    miss = -contest.masked_fill(~allowed, -torch.inf).logsumexp(1)
    return ((1 - smoothing) * miss - smoothing * log_shares.mean(1)).mean()


def train(
    network: nn.Module,
    batch_loss: BatchLoss,
    schedule: Schedule,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> None:
    """Minimize `batch_loss`, which draws a batch with the generator that it is given.

    Each step is seeded by its number, so a run resumed from `checkpoint` ends with the same
    weights as an unbroken one.
    """
    compute.place(network)
    on_gpu = compute.device().type == "cuda"
    optimizer = _optimizer(network, schedule)
    full_rates = [group["lr"] for group in optimizer.param_groups]
    first_step = 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, "cpu", weights_only=True)  # it may be another machine's
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        first_step = saved["steps"]
    losses = []
    for step in range(first_step, schedule.steps):
        rng = np.random.default_rng([schedule.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        for group, rate in zip(optimizer.param_groups, full_rates, strict=True):
            group["lr"] = rate * schedule.rate_share(step)
        network.train()
        with torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
            loss = batch_loss(rng)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        losses.append(loss.item())
        if (step + 1) % schedule.report_every == 0 or step + 1 == schedule.steps:
            if checkpoint:
                state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
                save_atomically({**state, "steps": step + 1}, checkpoint)
            if progress:
                progress(step + 1, schedule.steps, float(np.mean(losses)))
            losses.clear()
    network.eval()


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            share = schedule.backbone_rate_share if name.startswith("backbone.") else 1
            decay = schedule.weight_decay if parameter.ndim > 1 else 0
            groups.setdefault((schedule.learning_rate * share, decay), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": p, "lr": rate, "weight_decay": decay} for (rate, decay), p in groups.items()],
        foreach=True,
    )


def steps_done(checkpoint: Path | None) -> int:
    """Return how many steps a checkpoint has completed, or 0 if there is none."""
    if checkpoint and checkpoint.exists():
        return int(torch.load(checkpoint, "cpu", weights_only=True, mmap=True)["steps"])
    return 0


def save_atomically(state: object, path: Path) -> None:
    """Save a checkpoint atomically, so that an interruption never leaves half a file."""
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)
