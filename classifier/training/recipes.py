"""A recipe turns labelled frames into a model."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from classifier.models import Model
from classifier.tasks import Task
from classifier.training.datasets import DataSet
from classifier.training.loop import Progress


@dataclass(frozen=True)
class Run:
    """Recipes that train for long save to the folder `checkpoints`, and resume from it."""

    checkpoints: Path | None = None
    progress: Progress | None = None
    steps: int | None = None  # None: the recipe's own


class Recipe(Protocol):
    def train(self, data: DataSet, run: Run) -> Model: ...


def recipes_for(task: Task) -> dict[str, Recipe]:
    """By name. The first is the default, and a quick one."""
    recipes: dict[str, Recipe] = importlib.import_module(f"classifier.{task.name}.recipes").RECIPES
    return recipes
