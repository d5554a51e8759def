"""Repeating the bubble paper's experiment, and making simulated frames to try it on."""

from argparse import Namespace

from classifier.bubbles.paper.experiment import Row, run_experiment
from classifier.bubbles.paper.figures import draw_figures
from classifier.bubbles.task import BUBBLES
from classifier.simulation.labelled_nights import write_labelled_nights
from classifier.training.sources import open_data
from worker.cli.paper_tables import has_simulated_frames, print_rows, say


def run(options: Namespace) -> None:
    options.figures.mkdir(parents=True, exist_ok=True)
    with open_data(options.data, BUBBLES) as data:
        simulated = has_simulated_frames(data)
        results = run_experiment(data, options.size, options.baselines, say)
    print_rows(Row, results.rows, simulated)
    draw_figures(
        results, options.figures, "simulated" if simulated else options.data.resolve().name
    )


def simulate(options: Namespace) -> None:
    write_labelled_nights(
        options.folder, options.nights, options.frames, options.size, options.seed
    )
