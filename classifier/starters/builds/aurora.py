"""Rebuilds the aurora starter and the tables of its card. See `make starters`.

The scores come from five runs, each of which leaves out one fold of the cameras and one fold of the
Ny-Ålesund nights. A sixth run trains on everything, and that model ships.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar

from classifier.aurora.fitting import Examples, fit
from classifier.aurora.model import AuroraModel
from classifier.aurora.recipes import COMPACT_PLAN
from classifier.common.arrays import Array
from classifier.models.allocator import reuse_freed_memory
from classifier.models.interface import save_model
from classifier.starters import starter_path
from classifier.starters.builds import aurora_examples, aurora_scores
from classifier.starters.builds.aurora_composites import Sources
from classifier.starters.builds.aurora_examples import Example
from classifier.starters.builds.cards import fill_card
from classifier.starters.builds.real_cameras import CHOSEN_ON, CREDITS, FOLDS, dated_nights
from classifier.starters.builds.real_skies import NY_ALESUND, ny_alesund
from classifier.starters.builds.workshop import Workshop
from classifier.training.loop import Schedule, show_progress
from classifier.training.oath import CREDIT
from classifier.training.predicting import predict_all
from classifier.training.recipes import TrainingOptions
from classifier.training.splits import folds_by_night

SIMULATED_FRAMES, COMPOSITE_FRAMES = 1500, 7000
SHARES = {"ny-alesund": 0.48, "cameras": 0.1, "composite": 0.34, "simulated": 0.08}  # of a batch
PLAN = replace(
    COMPACT_PLAN,
    unchanged_share=0.35,
    whole=Schedule(1200, 6e-4, backbone_rate_share=0.4, weight_decay=0.05),
)
# Of three seeds, this one's evidence lay most often on simulated Moons and arcs.
SHIPPED_SEED = 2


class Build(Workshop):
    @cached_property
    def groups(self) -> dict[str, dict[str, Array]]:
        """Return each kind of example as arrays, with how often each is drawn within its kind."""
        away = [sky for sky in self.skies if sky.camera != NY_ALESUND]
        sources, frames = Sources.of(self.skies), Counter(sky.camera for sky in away)
        composites = (aurora_examples.composite(sources, n) for n in range(COMPOSITE_FRAMES))
        groups = {
            "ny-alesund": self._made("ny-alesund", self._real(from_ny_alesund=True)),
            "cameras": self._made("cameras", self._real(from_ny_alesund=False)),
            "composite": self._made("composite", composites),
            "simulated": self._made(
                "simulated", map(aurora_examples.simulated, range(SIMULATED_FRAMES))
            ),
        }
        for group in groups.values():
            group["weights"] = np.ones(len(group["skies"]))
        # A movie's many frames are worth less than as many nights.
        groups["cameras"]["weights"] = np.array([frames[sky.camera] ** -0.5 for sky in away])
        return groups

    def _real(self, from_ny_alesund: bool) -> Iterator[Example]:
        for frame, camera, fold in self.frames:
            if (camera == NY_ALESUND) == from_ny_alesund:
                yield aurora_examples.real(frame, fold)

    def _made(self, name: str, examples: Iterable[Example]) -> dict[str, Array]:
        return self.kept(f"aurora-{name}", lambda: aurora_examples.as_arrays(examples))

    def model(self, held_out_fold: int | None) -> AuroraModel:
        parts = []
        for name, group in self.groups.items():
            kept = ~group["folds"][:, np.arange(FOLDS) == held_out_fold].any(1)
            weights = SHARES[name] * group["weights"][kept] / group["weights"][kept].sum()
            parts.append((group["skies"][kept], group["allowed"][kept], weights))
        checkpoints = self.work / f"aurora-without-{held_out_fold}"
        checkpoints.mkdir(exist_ok=True)
        training = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        assert PLAN.whole
        seed = SHIPPED_SEED if held_out_fold is None else 0
        plan = replace(PLAN, whole=replace(PLAN.whole, seed=seed))
        return fit(plan, training, TrainingOptions(checkpoints, show_progress))


def main(build: Build) -> None:
    data = ny_alesund(build.reference)
    folds = folds_by_night(data.nights)
    left_out = [build.model(fold) for fold in range(FOLDS)]
    held_out = np.empty(data.allowed.shape)
    for fold, model in enumerate(left_out):
        held_out[folds == fold] = predict_all(data[folds == fold], model)
    choosing = np.isin(folds, CHOSEN_ON)
    temperature = _temperature(held_out[choosing], data.allowed[choosing])
    starter = replace(build.model(None), temperature=temperature)
    tables = {
        "cameras": aurora_scores.cameras_table(left_out, build.reference),
        "folds": aurora_scores.folds_table(data, _softened(held_out, temperature)),
        "classes": aurora_scores.confusion_table(data, held_out),
    }
    provenance = {
        "training_data": [*CREDITS, f"Ten pictures of {CREDIT}", "Simulated skies"],
        "training_nights": [*data.station_nights, *dated_nights(build.reference, with_aurora=True)],
        "split": "by camera and night; the scores are of five sister runs, and this one saw all",
        "metrics": tables,
    }
    starter_path("aurora").write_bytes(save_model(starter, "compact", **provenance))
    fill_card("aurora", tables)


def _softened(probabilities: Array, temperature: float) -> Array:
    powers = probabilities ** (1 / temperature)
    return np.asarray(powers / powers.sum(1, keepdims=True))


def _temperature(probabilities: Array, allowed: Array) -> float:
    def surprise(temperature: float) -> float:
        return float(
            -np.log((_softened(probabilities, temperature) * allowed).sum(1) + 1e-4).mean()
        )

    return round(float(minimize_scalar(surprise, bounds=(0.3, 3), method="bounded").x), 3)


if __name__ == "__main__":
    reuse_freed_memory()
    main(Build.from_arguments())
