"""Scoring a model on labelled frames."""

import sys
from argparse import Namespace
from dataclasses import astuple, fields

from classifier.models.interface import open_model
from classifier.tasks.registry import TASKS
from classifier.training import evaluation
from classifier.training.evaluation import Score
from classifier.training.predicting import predict_all
from classifier.training.sources import open_data
from webapp.common.tables import write_csv
from worker.cli.files import NO_MOON_RULE, answers_in


def evaluate(options: Namespace) -> None:
    model, _ = open_model(TASKS[options.task], options.model)
    with open_data(options.data, model.task, answers_in(options)) as data:
        if model.task.moon_classes and any(f.moon_altitude_deg is None for f in data.frames):
            print(NO_MOON_RULE, file=sys.stderr)
        probabilities = predict_all(data, model)
        if options.mistakes:
            evaluation.draw_mistakes(data, probabilities, options.mistakes)
        print_scores(evaluation.evaluate(data, probabilities), "none: every frame")


def print_scores(scores: list[Score], split: str) -> None:
    header = [*(field.name for field in fields(Score)), "split"]
    write_csv([header, *([*astuple(score), split] for score in scores)], sys.stdout)
