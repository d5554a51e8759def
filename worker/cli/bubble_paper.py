"""Repeating the bubble paper's experiment, and making simulated frames to try it on."""

import sys
from argparse import Namespace
from dataclasses import astuple, fields

from classifier.bubbles.paper.experiment import Row, run_experiment
from classifier.bubbles.paper.figures import draw_figures
from classifier.bubbles.task import BUBBLES
from classifier.simulation import is_simulated
from classifier.simulation.labelled_nights import write_labelled_nights
from classifier.training.sources import open_data
from webapp.common.tables import write_csv


def run(options: Namespace) -> None:
    options.figures.mkdir(parents=True, exist_ok=True)
    with open_data(options.data, BUBBLES) as data:
        simulated = any(is_simulated(frame.path.name) for frame in data.frames)
        results = run_experiment(
            data, options.size, options.baselines, lambda text: print(text, file=sys.stderr)
        )
    header = [*(field.name for field in fields(Row)), "simulated"]
    write_csv([header, *([*astuple(row), simulated] for row in results.rows)], sys.stdout)
    draw_figures(
        results, options.figures, "simulated" if simulated else options.data.resolve().name
    )


def simulate(options: Namespace) -> None:
    write_labelled_nights(
        options.folder, options.nights, options.frames, options.size, options.seed
    )
