"""What a training run will learn from and be tested on, settled before anything starts."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.models import model_file
from classifier.training import splits
from classifier.training.datasets import DataSet
from classifier.training.label_tables import DataError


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
        """A hash of the training frames' names, labels and nights."""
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
    """Choose the recipe, and split the data into training frames and test frames.

    `rival_nights` are the training nights of the model that the new one will be compared with.
    Nights that it has not seen are held out first. Raises DataError if the data cannot be used.
    """
    recipes, notes = data.task.recipes, []
    recipe = recipe or next(iter(recipes))
    if recipe not in recipes:
        raise DataError(f"The recipes for {data.task.name} are {', '.join(recipes)}.")
    single = np.array([len(frame.classes) == 1 for frame in data.frames], bool)
    if not data.task.learns_from_sets and not single.all():
        notes.append(f"{np.sum(~single)} frame(s) labelled with a set of classes are left out.")
        data = data[single]
    inherited = model_file.unpack(data.task.starter.read_bytes())[0].training_nights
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
