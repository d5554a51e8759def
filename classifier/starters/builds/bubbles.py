"""Rebuilds the bubble starter and the tables of its card. See `make starters`."""

from pathlib import Path

import numpy as np
import safetensors.numpy

from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.examples import thumbnail
from classifier.bubbles.features import LearnedView
from classifier.bubbles.model import BubbleModel
from classifier.bubbles.preparation import SIZE_PX
from classifier.models.allocator import reuse_freed_memory
from classifier.models.interface import load_model, save_model
from classifier.sky.disc import Disc
from classifier.starters import BUBBLE_EXAMPLES, starter_path
from classifier.starters.builds import bubble_scores
from classifier.starters.builds.arguments import work_and_reference_folders
from classifier.starters.builds.bubble_view import (
    Scenes,
    new_view_with_heads,
    simulate_scenes,
    train_view,
)
from classifier.starters.builds.cards import fill_card, markdown_table
from classifier.training.loop import Schedule, show_progress

PLAIN_SEEDS, HARD_SEEDS = range(8000), range(50_000, 54_000)
# The examples come from nights that the view was not trained on. On its training nights the view
# separates the classes too well, and the votes would be overconfident.
EXAMPLE_SEEDS = range(100_000, 101_200), range(150_000, 150_600)


def learn_view(work: Path) -> LearnedView:
    """Train the view on plain nights, and then on equal numbers of plain and hard ones."""
    network, plain = new_view_with_heads(), _scenes(PLAIN_SEEDS, work)
    train_view(network, plain, Schedule(3500, 2e-3), work / "bubble-view.pt", show_progress)
    hard = _scenes(HARD_SEEDS, work)
    train_view(
        network,
        plain + hard + hard,
        Schedule(2000, 1e-3, seed=1),
        work / "bubble-view-hard.pt",
        show_progress,
    )
    locator = [part.numpy(force=True).ravel() for part in network.where.parameters()]
    return LearnedView(network.maps, np.concatenate(locator))


def main() -> None:
    work, reference = work_and_reference_folders()
    view = learn_view(work)
    examples = _scenes(EXAMPLE_SEEDS[0], work) + _scenes(EXAMPLE_SEEDS[1], work)
    detector = BubbleDetector(max_components=12)
    matrices = view.matrices(examples.prepared)
    detector.fit(matrices, examples.labels, examples.nights)
    stored = {"matrices": matrices.astype(np.float16, order="C"), "nights": examples.nights}
    safetensors.numpy.save_file(stored, BUBBLE_EXAMPLES)
    whole = Disc.inscribed(SIZE_PX, SIZE_PX).inner(1.1)
    model = BubbleModel(
        view, detector, [thumbnail(prepared[0], whole) for prepared in examples.prepared]
    )

    served = load_model(save_model(model, "xai-learned"))
    real = bubble_scores.real_scores(served, reference)
    tables = {
        "real": markdown_table(
            ["Real frames", ""],
            [(name, f"{right} of {count}") for name, (right, count) in real.items()],
        ),
        **bubble_scores.simulated_tables(served),
        "drift": bubble_scores.drift_table(),
    }
    provenance = {
        "training_data": [
            f"View: {len(PLAIN_SEEDS) + len(HARD_SEEDS)} simulated nights",
            f"Examples: {len(examples.labels)} simulated frames of other nights",
            "ImageNet weights: timm mobilenetv3_large_100.ra_in1k, Apache-2.0",
        ],
        "split": "by night; no real frame was trained on",
        "metrics": tables,
    }
    starter_path("bubbles").write_bytes(save_model(model, "xai-learned", **provenance))
    fill_card("bubbles", tables)


def _scenes(seeds: range, work: Path) -> Scenes:
    path = work / f"bubble-scenes-{seeds.start}-{seeds.stop}.npz"
    if not path.exists():
        np.savez(path.with_stem("partial"), **vars(simulate_scenes(seeds)))
        path.with_stem("partial").replace(path)
    with np.load(path) as arrays:
        return Scenes(**arrays)


if __name__ == "__main__":
    reuse_freed_memory()
    main()
