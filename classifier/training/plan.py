"""What a training run will learn from and be tested on, settled before anything starts."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.models import model_file
from classifier.starters import starter_path
from classifier.training import splits
from classifier.training.datasets import DataSet
from classifier.training.label_tables import DataError

LEARNS_FROM_SETS = {"aurora"}
# The first of each task is its default.
RECIPES = {
    "bubbles": {
        "xai-learned": "ranked 2DPCA on the learned view; quick",
        "2dpca-raw": "the paper's 2DPCA on raw frames",
        "2dpca-radon": "the paper's 2DPCA on Radon transforms",
        "xai-raw": "the paper's ranked 2DPCA on raw frames",
        "xai-radon": "the paper's ranked 2DPCA on Radon transforms",
        "xai-equalized": "ranked 2DPCA on the equalized disc",
        "resnet18": "a baseline, from scratch; slow",
        "inception_v3": "a baseline, from scratch; wants a GPU",
        "vgg16": "a baseline, from scratch; wants a GPU",
        "vgg19": "a baseline, from scratch; wants a GPU",
    },
    "aurora": {
        "compact-frozen": "the compact network, backbone frozen; quick",
        "compact": "the compact network, end to end",
        "paper": "the paper's network, end to end; wants a GPU",
        "paper-frozen": "the paper's network, backbone frozen; slow",
    },
}


@dataclass(frozen=True)
class TrainingPlan:
    recipe: str
    training: DataSet
    test: DataSet
    split: str
    with_starter: bool
    training_nights: list[list[str]]
    notes: list[str]

    @property
    def training_data(self) -> list[str]:
        counts = Counter(frame.label for frame in self.training.frames)
        classes = ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))
        own = f"{self.training.credit}: {len(self.training)} frames ({classes})"
        return [own, *["The starter's knowledge, partly from simulated skies"] * self.with_starter]

    @property
    def digest(self) -> str:
        """Of the training frames' names, labels and nights."""
        rows = [(f.path.name, f.index, f.label, f.night) for f in self.training.frames]
        return hashlib.sha256(ascii(rows).encode()).hexdigest()

    def describe(self) -> list[str]:
        learns = f"Training {self.recipe}. {'. '.join(self.training_data)}."
        return [learns, f"Split {self.split}.", *self.notes]


def plan_training(
    data: DataSet,
    recipe: str | None = None,
    with_starter: bool = True,
    rival_nights: Sequence[Sequence[str]] = (),
    split: str = "night",
    fold: int = 0,
) -> TrainingPlan:
    """Raises DataError. Nights that a rival model has not seen are held out first."""
    recipes, notes = RECIPES[data.task.name], []
    recipe = recipe or next(iter(recipes))
    if recipe not in recipes:
        raise DataError(f"The recipes for {data.task.name} are {', '.join(recipes)}.")
    single = np.array([len(frame.classes) == 1 for frame in data.frames], bool)
    if data.task.name not in LEARNS_FROM_SETS and not single.all():
        notes.append(f"{np.sum(~single)} frame(s) labelled with a set of classes are left out.")
        data = data[single]
    inherited = model_file.unpack(starter_path(data.task.name).read_bytes())[0].training_nights
    if with_starter and data.seen_in(inherited).all():
        with_starter = False
        notes.append(
            "The starter is left out: it learned from all these nights, so none could test."
        )
    inherited = inherited if with_starter else []
    if split == "night":
        seen = data.seen_in([*inherited, *rival_nights])
        chosen = splits.split_by_night(data, fold, data.seen_in(inherited) if seen.all() else seen)
    else:
        chosen = splits.SPLITS[split](data, fold)
    training = data[~chosen.test]
    if not with_starter:
        if len({frame.classes for frame in training.frames}) < 2:
            raise DataError(
                "With the test frames held out, one class is left to learn from. "
                "Label more nights, or keep the starter's knowledge"
            )
        notes += [f"No frame is labelled {name} alone." for name in training.absent_classes]
    nights = [*training.station_nights, *inherited]
    return TrainingPlan(
        recipe, training, data[chosen.test], chosen.description, with_starter, nights, notes
    )
