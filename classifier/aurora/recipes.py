"""Every way of training an aurora model."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from classifier.aurora.augmentation import whole_sky
from classifier.aurora.fitting import Examples, Plan, fit
from classifier.aurora.model import AuroraModel
from classifier.aurora.network import COMPACT, PAPER
from classifier.training.datasets import DataSet
from classifier.training.loop import Schedule
from classifier.training.recipes import Recipe, Run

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
        skies = data.stack(partial(whole_sky, preset=self.plan.preset))
        return fit(
            self.plan.with_steps(run.steps), Examples(skies, data.allowed, np.ones(len(data))), run
        )


PLANS = {
    "compact-frozen": replace(COMPACT_PLAN, whole=None),
    "compact": COMPACT_PLAN,
    "paper": PAPER_PLAN,
    "paper-frozen": replace(PAPER_PLAN, frozen=replace(PAPER_SCHEDULE, steps=120), whole=None),
}
RECIPES: dict[str, Recipe] = {name: AuroraRecipe(plan) for name, plan in PLANS.items()}
