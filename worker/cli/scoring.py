"""Scoring a model on labelled frames."""

import sys
from argparse import Namespace
from dataclasses import astuple, fields
from pathlib import Path

from classifier.models import Model
from classifier.tasks import TASKS
from classifier.training import evaluation
from classifier.training.datasets import DataSet
from classifier.training.evaluation import Score
from classifier.training.sources import open_data
from webapp.tables import write_csv
from worker.cli.classifying import chosen_model


def evaluate(options: Namespace) -> None:
    model = chosen_model(options)
    with open_data(options.data, TASKS[options.task]) as data:
        print_scores(score(model, data, options.mistakes), "none: every frame")


def score(model: Model, data: DataSet, mistakes: Path | None) -> list[Score]:
    probabilities = data.stack(model.prepare, model.predict)
    if mistakes:
        evaluation.draw_mistakes(data, probabilities, mistakes)
    return evaluation.evaluate(data, probabilities)


def print_scores(scores: list[Score], split: str) -> None:
    header = [*(field.name for field in fields(Score)), "split"]
    write_csv([header, *([*astuple(score), split] for score in scores)], sys.stdout)
