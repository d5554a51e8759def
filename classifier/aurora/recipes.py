"""Every way of training an aurora model."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from classifier.aurora.augmentation import whole_sky
from classifier.aurora.fitting import Examples, FittingPlan, fit
from classifier.aurora.model import AuroraModel
from classifier.aurora.network import COMPACT, PAPER
from classifier.models import model_file
from classifier.starters import starter_path
from classifier.training.datasets import DataSet
from classifier.training.loop import Schedule
from classifier.training.recipes import Recipe, TrainingOptions
from classifier.training.rehearsal import FRAMES_A_CLASS, with_rehearsal

# How often a rehearsed class is drawn, against all the new frames together.
REHEARSED_WEIGHT, NEVER_SEEN_WEIGHT = 0.025, 0.12
# The starter's reader moves in small steps, and smaller still where it has classes to keep.
RATE_SHARE, CAREFUL_RATE_SHARE = 0.4, 0.1

COMPACT_PLAN = FittingPlan(
    COMPACT,
    frozen=Schedule(250, 1e-3, weight_decay=0.05),
    whole=Schedule(600, 5e-4, backbone_rate_share=0.3, weight_decay=0.05),
    still_layers=("conv_stem", "bn1", "blocks.0", "blocks.1"),
    still_statistics=True,
)
# The paper halves a rate of 0.001, without saying when or for how long it trains.
PAPER_SCHEDULE = Schedule(3000, 1e-3, halvings=4)
PAPER_PLAN = FittingPlan(
    PAPER, frozen=None, whole=PAPER_SCHEDULE, frozen_views=1500, varies_tone=False, smoothing=0
)


@dataclass(frozen=True)
class AuroraRecipe:
    plan: FittingPlan

    def train(self, data: DataSet, run: TrainingOptions) -> AuroraModel:
        plan, count = self.plan.with_steps(run.steps), len(data)
        weights, start, spared = np.full(count, 1 / count), None, None
        if run.with_starter:
            absent, classes = data.absent_classes, data.task.classes
            data, never_seen = with_rehearsal(data, classes), absent
            if plan.preset == COMPACT:
                manifest, stored = model_file.unpack(starter_path("aurora").read_bytes())
                start, never_seen = AuroraModel.restore(manifest.settings, stored), []
                spared, share = (
                    np.isin(classes, absent),
                    CAREFUL_RATE_SHARE if absent else RATE_SHARE,
                )
                plan = replace(plan.slowed(share), smoothing=0.02)
            rehearsed = [frame.label in never_seen for frame in data.frames[count:]]
            shares = np.where(rehearsed, NEVER_SEEN_WEIGHT, REHEARSED_WEIGHT)
            weights = np.append(weights, shares / FRAMES_A_CLASS)
        skies = data.stack(partial(whole_sky, preset=plan.preset))
        return fit(plan, Examples(skies, data.allowed, weights, spared), run, start)


PLANS = {
    "compact-frozen": replace(COMPACT_PLAN, whole=None),
    "compact": COMPACT_PLAN,
    "paper": PAPER_PLAN,
    "paper-frozen": replace(PAPER_PLAN, frozen=replace(PAPER_SCHEDULE, steps=120), whole=None),
}
RECIPES: dict[str, Recipe] = {name: AuroraRecipe(plan) for name, plan in PLANS.items()}
