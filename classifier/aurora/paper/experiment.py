"""Training a recipe on each fold of both splits, and scoring it on the frames left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from classifier.aurora.paper.tables import Row, table_rows
from classifier.aurora.rivals import RivalModel, RivalRecipe
from classifier.common.arrays import Array
from classifier.models.explanation import final_labels
from classifier.models.interface import Model, weight_bytes
from classifier.training.datasets import DataSet
from classifier.training.label_tables import DataError
from classifier.training.recipes import Recipe, TrainingOptions, load_recipe
from classifier.training.splits import split_by_frame, split_by_night

# Given a mask of test frames, this trains on the rest. It returns the model, and its
# probabilities for the test frames.
Trial: TypeAlias = Callable[[Array], tuple[Model, Array]]


@dataclass(frozen=True)
class Experiment:
    data: DataSet
    tests: dict[str, list[Array]]  # for each split, the mask of each fold's test frames

    @classmethod
    def plan(cls, data: DataSet, folds: int) -> "Experiment":
        """Split the frames both ways. Raise DataError if there are too few to compare models on."""
        nights = len(set(data.nights))
        by_night = [split_by_night(data, fold).test for fold in range(min(folds, nights))]
        by_frame = [split_by_frame(data, fold).test for fold in range(folds)]
        if len({frame.classes for frame in data.frames}) < 2:
            raise DataError("All these frames have the same label, so there is nothing to learn")
        return cls(data, {"by frame": by_frame, "by night": by_night})

    def rows(
        self, recipe_name: str, options: TrainingOptions, say: Callable[[str], None]
    ) -> Iterator[Row]:
        """Yield the recipe's rows for each split, with the answers of its folds pooled."""
        data, task = self.data, self.data.task
        say(f"Preparing {recipe_name}")
        trial = _trial_of(load_recipe(task, recipe_name), data, options)
        for split, tests in self.tests.items():
            shares = np.zeros((len(data), len(task.classes)))
            for fold, test in enumerate(tests, 1):
                say(f"Training {recipe_name} {split}: fold {fold} of {len(tests)}")
                model, shares[test] = trial(test)
            tested = np.any(tests, axis=0)
            moon_altitudes_deg = [frame.moon_altitude_deg for frame in data[tested].frames]
            labels = final_labels(task, shares[tested], moon_altitudes_deg)
            chosen = np.array([task.classes.index(label) for label in labels])
            yield from table_rows(data[tested], chosen, split, recipe_name, weight_bytes(model))


def _trial_of(recipe: Recipe, data: DataSet, options: TrainingOptions) -> Trial:
    if isinstance(recipe, RivalRecipe) and not recipe.end_to_end:
        return _frozen_trial(RivalModel.from_imagenet(recipe.architecture), data, options)

    def trial(test: Array) -> tuple[Model, Array]:
        model = recipe.train(data[~test], options)
        return model, data[test].stack(model.prepare, model.predict)

    return trial


def _frozen_trial(model: RivalModel, data: DataSet, options: TrainingOptions) -> Trial:
    """A frozen backbone learns nothing, so one pass through it serves every fold."""
    features, allowed = model.features(data), data.allowed

    def trial(test: Array) -> tuple[Model, Array]:
        model.fit_head(features[~test], allowed[~test], options)
        return model, model.predict_from(features[test])

    return trial
