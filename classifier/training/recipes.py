"""A recipe turns labelled frames into a model."""

import importlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol

from classifier.arrays import Array
from classifier.models import Model, load_model, save_model
from classifier.tasks import Task
from classifier.training.datasets import DataSet
from classifier.training.design import Design
from classifier.training.evaluation import Score, evaluate
from classifier.training.loop import Progress


@dataclass(frozen=True)
class Run:
    """Recipes that train for long save to the folder `checkpoints`, and resume from it."""

    checkpoints: Path | None = None
    progress: Progress | None = None
    steps: int | None = None  # None: the recipe's own
    with_starter: bool = False  # it keeps what it can of the starter's knowledge


class Recipe(Protocol):
    def train(self, data: DataSet, run: Run) -> Model: ...


def recipes_for(task: Task) -> dict[str, Recipe]:
    recipes: dict[str, Recipe] = importlib.import_module(f"classifier.{task.name}.recipes").RECIPES
    return recipes


def carry_out(design: Design, run: Run) -> tuple[bytes, list[Score], Array]:
    """The model's file, and its scores and probabilities on the test frames."""
    recipe = recipes_for(design.training.task)[design.recipe]
    model = recipe.train(design.training, replace(run, with_starter=design.with_starter))
    served = load_model(save_model(model, design.recipe))  # its file has less precision
    probabilities = design.test.stack(served.prepare, served.predict)
    scores = evaluate(design.test, probabilities)
    saved = save_model(
        model,
        design.recipe,
        training_data=design.training_data,
        training_nights=design.training_nights,
        split=design.split,
        options={"with_starter": design.with_starter, "steps": run.steps, "labels": design.digest},
        metrics={"scores": [asdict(score) for score in scores]},
    )
    return saved, scores, probabilities
