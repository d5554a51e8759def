"""Every way of training an aurora model."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from classifier.aurora.augmentation import whole_sky
from classifier.aurora.fitting import Examples, Plan, fit
from classifier.aurora.model import AuroraModel
from classifier.aurora.network import COMPACT, PAPER
from classifier.starters import starter_path
from classifier.training import model_file
from classifier.training.datasets import DataSet
from classifier.training.loop import Schedule
from classifier.training.recipes import Recipe, Run
from classifier.training.rehearsal import with_rehearsal

# How often a rehearsed class is drawn, against all the new frames together.
ABSENT_WEIGHT, PRESENT_WEIGHT = 0.12, 0.02

COMPACT_PLAN = Plan(
    COMPACT,
    frozen=Schedule(250, 1e-3, weight_decay=0.05),
    whole=Schedule(600, 5e-4, backbone_rate_share=0.3, weight_decay=0.05),
    still_layers=("conv_stem", "bn1", "blocks.0", "blocks.1"),
    still_statistics=True,
)
# The paper halves a rate of 0.001, without saying when or for how long it trains.
PAPER_SCHEDULE = Schedule(3000, 1e-3, halvings=4)
PAPER_PLAN = Plan(
    PAPER, frozen=None, whole=PAPER_SCHEDULE, frozen_views=1500, varies_tone=False, smoothing=0
)


@dataclass(frozen=True)
class AuroraRecipe:
    plan: Plan

    def train(self, data: DataSet, run: Run) -> AuroraModel:
        weights, network, spared = np.full(len(data), 1 / len(data)), None, None
        if run.with_starter:
            absent, data = data.absent_classes, with_rehearsal(data, data.task.classes)
            rehearsed = np.array([frame.label for frame in data.frames[len(weights) :]])
            shares = np.where(np.isin(rehearsed, absent), ABSENT_WEIGHT, PRESENT_WEIGHT)
            weights = np.append(weights, shares * len(data.task.classes) / len(rehearsed))
        if run.with_starter and self.plan.preset == COMPACT:
            manifest, stored = model_file.unpack(starter_path("aurora").read_bytes())
            network = AuroraModel.restore(manifest.settings, stored).network
            spared = np.isin(data.task.classes, absent)
        skies = data.stack(partial(whole_sky, preset=self.plan.preset))
        examples = Examples(skies, data.allowed, weights, spared)
        return fit(self.plan.with_steps(run.steps), examples, run, network)


PLANS = {
    "compact-frozen": replace(COMPACT_PLAN, whole=None),
    "compact": COMPACT_PLAN,
    "paper": PAPER_PLAN,
    "paper-frozen": replace(PAPER_PLAN, frozen=replace(PAPER_SCHEDULE, steps=120), whole=None),
}
RECIPES: dict[str, Recipe] = {name: AuroraRecipe(plan) for name, plan in PLANS.items()}
