"""Scoring a model on labelled frames."""

import sys
from argparse import Namespace
from dataclasses import astuple, fields

from classifier.tasks.registry import TASKS
from classifier.training import evaluation
from classifier.training.evaluation import Score
from classifier.training.sources import open_data
from webapp.common.tables import write_csv
from worker.cli.classifying import chosen_model


def evaluate(options: Namespace) -> None:
    model = chosen_model(options)
    with open_data(options.data, TASKS[options.task]) as data:
        probabilities = data.stack(model.prepare, model.predict)
        if options.mistakes:
            evaluation.draw_mistakes(data, probabilities, options.mistakes)
        print_scores(evaluation.evaluate(data, probabilities), "none: every frame")


def print_scores(scores: list[Score], split: str) -> None:
    header = [*(field.name for field in fields(Score)), "split"]
    write_csv([header, *([*astuple(score), split] for score in scores)], sys.stdout)
