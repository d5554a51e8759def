"""Rebuilds the aurora starter and the tables of its card. See `make starters`.

The scores come from five runs, each of which leaves out the Lowell camera and one fold of the
Ny-Ålesund nights. A sixth run trains on everything, and that model ships.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar

from classifier.aurora.fitting import Examples, fit
from classifier.aurora.model import AuroraModel
from classifier.aurora.recipes import COMPACT_PLAN
from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.models.allocator import reuse_freed_memory
from classifier.models.interface import save_model
from classifier.starters import starter_path
from classifier.starters.builds import aurora_examples, aurora_scores
from classifier.starters.builds.arguments import work_and_reference_folders
from classifier.starters.builds.aurora_examples import Example
from classifier.starters.builds.aurora_scores import CHOSEN_ON, FOLDS
from classifier.starters.builds.cards import fill_card
from classifier.training.loop import show_progress
from classifier.training.oath import CREDIT
from classifier.training.recipes import TrainingOptions
from classifier.training.splits import folds_by_night

SIMULATED_FRAMES = 3000
TRAINING_DATA = [
    "Ny-Ålesund frames: University of Oslo, labelled by K. O. L. Olsen (2022); no terms stated",
    "Lowell frames and cloud labels: Mommert 2020, BSD-3-Clause; the Moon is model-labelled",
    "MANGO frames, sorted in 1n0r1/airglow-cloud-detection; no terms stated",
    "KHO frames, sorted in alessandromarocco/KHO-AutomaticCloudinessEstimation, GPL-3.0",
    "Poker Flat frames from Louise-X10/Perceptron-ANN, model-labelled; no terms stated",
    f"Ten pictures of {CREDIT}",
    "Simulated skies",
    "ImageNet weights: timm mobilenetv3_large_100.ra_in1k, Apache-2.0",
]


@dataclass
class Build:
    work: Path
    reference: Path

    @cached_property
    def groups(self) -> dict[str, tuple[float, list[Example]]]:
        """Return each kind of example, with the share of every batch that it gets."""
        labelled = aurora_examples.real(aurora_examples.ny_alesund(self.reference))
        sharp = [example for example in labelled if example.classes <= {"arc", "discrete"}]
        return {
            "labelled": (0.55, labelled),
            "distant": (
                0.05,
                [aurora_examples.distant(e, seed) for seed, e in enumerate(sharp * 3)],
            ),
            "overlaid": (
                0.11,
                [aurora_examples.overlaid(e, seed) for seed, e in enumerate(labelled * 2)],
            ),
            "other cameras": (
                0.04,
                aurora_examples.real(aurora_examples.other_cameras(self.reference)),
            ),
            "lowell": (0.02, aurora_examples.real(aurora_examples.lowell(self.reference))),
            "simulated": (
                0.23,
                [aurora_examples.simulated(seed) for seed in range(SIMULATED_FRAMES)],
            ),
        }

    def model(self, held_out_fold: int | None) -> AuroraModel:
        nights = np.array([example.night for example in self.groups["labelled"][1]])
        held_out = set(nights[folds_by_night(nights) == held_out_fold])
        weighted = []
        for name, (share, examples) in self.groups.items():
            if name != "lowell" or held_out_fold is None:
                kept = [example for example in examples if example.night not in held_out]
                weighted += [(example, share / len(kept)) for example in kept]
        checkpoints = self.work / f"aurora-without-{held_out_fold}"
        checkpoints.mkdir(exist_ok=True)
        training = Examples(
            skies=np.stack([example.sky for example, _ in weighted]),
            allowed=np.array(
                [[c in example.classes for c in AURORA.classes] for example, _ in weighted]
            ),
            weights=np.array([weight for _, weight in weighted]),
        )
        return fit(COMPACT_PLAN, training, TrainingOptions(checkpoints, show_progress))


def main(build: Build) -> None:
    data = aurora_examples.ny_alesund(build.reference)
    folds = folds_by_night(data.nights)
    models = [build.model(fold) for fold in range(FOLDS)]
    held_out = np.empty(data.allowed.shape)
    for fold, model in enumerate(models):
        held_out[folds == fold] = data[folds == fold].stack(model.prepare, model.predict)
    choosing = np.isin(folds, CHOSEN_ON)
    temperature = _temperature(held_out[choosing], data.allowed[choosing])
    starter = replace(build.model(None), temperature=temperature)
    tables = {
        "folds": aurora_scores.folds_table(data, _softened(held_out, temperature)),
        "classes": aurora_scores.confusion_table(data, held_out),
        "cameras": aurora_scores.cameras_table(models, starter, build.reference),
    }
    split = "by night, five folds; the scores are of five sister runs, and this one saw every fold"
    provenance = {
        "training_data": TRAINING_DATA,
        "training_nights": aurora_examples.dated_nights(build.reference),
        "split": split,
        "metrics": tables,
    }
    starter_path("aurora").write_bytes(save_model(starter, "compact", **provenance))
    fill_card("aurora", tables)


def _softened(probabilities: Array, temperature: float) -> Array:
    powers = probabilities ** (1 / temperature)
    return np.asarray(powers / powers.sum(1, keepdims=True))


def _temperature(probabilities: Array, allowed: Array) -> float:
    def surprise(temperature: float) -> float:
        return float(-np.log((_softened(probabilities, temperature) * allowed).sum(1)).mean())

    return round(float(minimize_scalar(surprise, bounds=(0.3, 3), method="bounded").x), 3)


if __name__ == "__main__":
    reuse_freed_memory()
    main(Build(*work_and_reference_folders()))
