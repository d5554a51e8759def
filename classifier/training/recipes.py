"""A recipe turns labelled frames into a model."""

import importlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol

from classifier.common.arrays import Array
from classifier.models.interface import Model, load_model, save_model
from classifier.tasks import Task
from classifier.training.datasets import DataSet
from classifier.training.evaluation import Score, evaluate
from classifier.training.loop import Progress
from classifier.training.plan import TrainingPlan


@dataclass(frozen=True)
class TrainingOptions:
    """Recipes that train for long save to the folder `checkpoints`, and resume from it."""

    checkpoints: Path | None = None
    progress: Progress | None = None
    steps: int | None = None  # None: the recipe's own
    with_starter: bool = False  # it keeps what it can of the starter's knowledge


class Recipe(Protocol):
    def train(self, data: DataSet, run: TrainingOptions) -> Model: ...


def recipes_for(task: Task) -> dict[str, Recipe]:
    recipes: dict[str, Recipe] = importlib.import_module(f"classifier.{task.name}.recipes").RECIPES
    return recipes


def train_and_evaluate(
    plan: TrainingPlan, run: TrainingOptions
) -> tuple[bytes, list[Score], Array]:
    """The model's file, and its scores and probabilities on the test frames."""
    recipe = recipes_for(plan.training.task)[plan.recipe]
    model = recipe.train(plan.training, replace(run, with_starter=plan.with_starter))
    served = load_model(save_model(model, plan.recipe))  # its file has less precision
    probabilities = plan.test.stack(served.prepare, served.predict)
    scores = evaluate(plan.test, probabilities)
    saved = save_model(
        model,
        plan.recipe,
        training_data=plan.training_data,
        training_nights=plan.training_nights,
        split=plan.split,
        options={"with_starter": plan.with_starter, "steps": run.steps, "labels": plan.digest},
        metrics={"scores": [asdict(score) for score in scores]},
    )
    return saved, scores, probabilities
