"""Rebuilds the bubble starter and the tables of its card. See `make starters`.

The scores by camera come from five runs, each without one fold of the real cameras. A sixth run
trains on all of them, and that model ships.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import safetensors.numpy

from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.examples import thumbnail
from classifier.bubbles.model import BubbleModel
from classifier.bubbles.preparation import SIZE_PX
from classifier.common.arrays import Array
from classifier.models.allocator import reuse_freed_memory
from classifier.models.interface import load_model, save_model
from classifier.sky.disc import Disc
from classifier.starters import BUBBLE_EXAMPLES, starter_path
from classifier.starters.builds import bubble_scores, bubble_simulated_scores, bubble_view
from classifier.starters.builds.bubble_scenes import Scene, Scenes, over_real_skies, simulated
from classifier.starters.builds.cards import fill_card
from classifier.starters.builds.real_cameras import CREDITS, FOLDS, dated_nights
from classifier.starters.builds.workshop import Workshop
from classifier.training.loop import Schedule

PLAIN_SEEDS, HARD_SEEDS = range(8000), range(50_000, 54_000)
LOOKALIKE_SEEDS, REAL_SKY_SEEDS = range(47_500, 52_500), range(8000)
# The examples come from nights that the view was not trained on. On its training nights the view
# separates the classes too well, and the votes would be overconfident.
EXAMPLE_SEEDS = range(149_400, 150_400)
ON_LOOKALIKES, ON_REAL_SKIES = Schedule(2500, 1.5e-3, seed=2), Schedule(1300, 7e-4, seed=3)


class Build(Workshop):
    def scenes(self, name: str, scenes: Iterable[Scene]) -> Scenes:
        return Scenes(**self.kept(f"bubble-scenes-{name}", lambda: vars(Scenes.of(scenes))))

    def simulated_view(self) -> dict[str, Array]:
        """Train the view on plain nights, and then on equal numbers of plain and hard ones."""
        network = bubble_view.from_imagenet()
        plain = self.scenes("plain", simulated(PLAIN_SEEDS, lookalikes=False))
        bubble_view.train_view(
            network, plain, Schedule(3500, 2e-3), self.work / "bubble-plain.pt", varied=False
        )
        hard = self.scenes("hard", simulated(HARD_SEEDS, lookalikes=False))
        mixed, schedule = plain + hard + hard, Schedule(2000, 1e-3, seed=1)
        bubble_view.train_view(network, mixed, schedule, self.work / "bubble-hard.pt", varied=False)
        return network.view().weights()

    @cached_property
    def lookalikes(self) -> Scenes:
        return self.scenes("lookalikes", simulated(LOOKALIKE_SEEDS, lookalikes=True))

    @cached_property
    def training_scenes(self) -> Scenes:
        real = self.scenes("real", over_real_skies(self.skies, REAL_SKY_SEEDS))
        return real + self.lookalikes

    @cached_property
    def examples(self) -> Scenes:
        """They are all simulated, because a model file shows its examples."""
        scenes = self.scenes("examples", simulated(EXAMPLE_SEEDS, lookalikes=True))
        bubble_view.without_meridian(scenes.prepared, scenes.nights % 2 == 0)
        return scenes

    def model(self, held_out_fold: int | None) -> tuple[BubbleModel, Array]:
        """Return a model, and its examples' matrices."""
        name, examples = f"bubbles-without-{held_out_fold}", self.examples
        network = bubble_view.with_meridian(self.kept("bubble-view", self.simulated_view))
        # Every run resumes this stage from the same checkpoint, so only the first one pays for it.
        shared = self.work / "bubble-lookalikes.pt"
        bubble_view.train_view(network, self.lookalikes, ON_LOOKALIKES, shared)
        scenes, checkpoint = self.training_scenes, self.work / f"{name}.pt"
        bubble_view.train_view(network, scenes, ON_REAL_SKIES, checkpoint, held_out_fold)
        view = network.view()
        [matrices] = self.kept(name, lambda: {"all": view.matrices(examples.prepared)}).values()
        detector = BubbleDetector(max_components=12).fit(matrices, examples.labels, examples.nights)
        whole = Disc.inscribed(SIZE_PX, SIZE_PX).inner(1.1)
        thumbnails = [thumbnail(prepared[0], whole) for prepared in examples.prepared]
        return BubbleModel(view, detector, thumbnails), matrices


def main(build: Build) -> None:
    left_out = [build.model(fold)[0] for fold in range(FOLDS)]
    model, matrices = build.model(None)
    served = load_model(save_model(model, "xai-learned"))
    tables = {
        "cameras": bubble_scores.cameras_table(left_out, build.reference),
        "real": bubble_scores.embrace_table(served, build.reference),
        **bubble_simulated_scores.tables(served),
    }
    provenance = {
        "training_data": [
            "View: simulated nights, and simulated bubbles, waves and cirrus over real skies",
            *CREDITS,
            f"Examples: {len(matrices)} simulated frames of other nights",
        ],
        "training_nights": dated_nights(build.reference, with_aurora=False),
        "split": "by camera, five folds; the scores are of five sister runs, and this one saw all",
        "metrics": tables,
    }
    stored = {"matrices": matrices.astype(np.float16, order="C"), "nights": build.examples.nights}
    safetensors.numpy.save_file(stored, BUBBLE_EXAMPLES)
    starter_path("bubbles").write_bytes(save_model(model, "xai-learned", **provenance))
    fill_card("bubbles", tables)


if __name__ == "__main__":
    reuse_freed_memory()
    main(Build.from_arguments())
