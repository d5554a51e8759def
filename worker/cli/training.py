"""`nightglow train`."""

import hashlib
import shutil
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from django.conf import settings

from classifier.models import load_model, save_model
from classifier.tasks import TASKS
from classifier.training.datasets import DataSet
from classifier.training.label_tables import DataError
from classifier.training.loop import show_progress
from classifier.training.recipes import Run, recipes_for
from classifier.training.sources import open_data
from classifier.training.splits import SPLITS
from webapp.training import registry
from worker.cli.scoring import print_scores, score


def train(options: Namespace) -> None:
    task = TASKS[options.task]
    recipes = recipes_for(task)
    name = options.recipe or next(iter(recipes))
    if name not in recipes:
        raise DataError(f"The recipes for {task.name} are {', '.join(recipes)}.")
    with open_data(options.data, task) as data:
        split = SPLITS[options.split](data, options.fold)
        training, test = data[~split.test], data[split.test]
        source = f"{data.credit or options.data.resolve().name}: {len(training)} frames"
        print(f"Training {name} on {source}. Split {split.description}.", file=sys.stderr)
        checkpoints = _checkpoint_folder(training, name, options.steps)
        model = recipes[name].train(training, Run(checkpoints, show_progress, options.steps))
        # Scored as it will be served, from its file.
        scores = score(load_model(save_model(model, name)), test, options.mistakes)
    metrics = {"scores": [asdict(score) for score in scores]}
    saved = save_model(
        model, name, training_data=[source], split=split.description, metrics=metrics
    )
    version = registry.register(saved)
    shutil.rmtree(checkpoints)
    if options.output:
        options.output.write_bytes(saved)
    print_scores(scores, split.description)
    print(f"Registered. To use it: nightglow models --activate {version.pk}", file=sys.stderr)


def _checkpoint_folder(data: DataSet, recipe: str, steps: int | None) -> Path:
    """Named for the run, so that the same command resumes it and no other does."""
    run = hashlib.sha256(f"{recipe} {steps}".encode())
    for frame in data.frames:
        run.update(
            f"{frame.path.name} {frame.path.stat().st_size} {frame.index} {frame.label}".encode(
                errors="replace"
            )
        )
    folder: Path = settings.HOME / "checkpoints" / run.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return folder
