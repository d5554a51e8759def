"""A recipe turns labelled frames into a model."""

import pkgutil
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
from classifier.training.predicting import predict_all


@dataclass(frozen=True)
class TrainingOptions:
    """The choices that apply to one training run, whatever its recipe.

    A recipe that trains for a long time saves its progress in the folder `checkpoints`, and resumes
    from there.
    """

    checkpoints: Path | None = None
    progress: Progress | None = None
    steps: int | None = None  # how many batches to train on; None leaves that to the recipe
    with_starter: bool = False  # whether to keep what it can of the starter's knowledge


class Recipe(Protocol):
    @property
    def copies_frames(self) -> bool:
        """Whether its models are made of their training frames, which can be redrawn from them."""

    def train(self, data: DataSet, options: TrainingOptions) -> Model: ...


def load_recipe(task: Task, name: str) -> Recipe:
    """Import one of the task's recipes, and return it ready to train."""
    entry = task.recipes[name]
    recipe: Recipe = pkgutil.resolve_name(entry.factory)(**entry.arguments)
    return recipe


def train_and_evaluate(
    plan: TrainingPlan, options: TrainingOptions
) -> tuple[bytes, list[Score], Array]:
    """Train a model as planned, and test it.

    Returns the model's file, its scores, and its probabilities for the test frames.
    """
    recipe = load_recipe(plan.training.task, plan.recipe)
    model = recipe.train(plan.training, replace(options, with_starter=plan.with_starter))
    # Saving rounds the weights, so the scores are those of the model as it is loaded again.
    served = load_model(save_model(model, plan.recipe))
    probabilities = predict_all(plan.test, served)
    scores = evaluate(plan.test, probabilities)
    saved = save_model(
        model,
        plan.recipe,
        training_data=plan.training_data,
        training_nights=plan.training_nights,
        split=plan.split,
        options={"with_starter": plan.with_starter, "steps": options.steps, "labels": plan.digest},
        metrics={"scores": [asdict(score) for score in scores]},
    )
    return saved, scores, probabilities
