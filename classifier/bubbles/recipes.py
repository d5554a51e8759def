"""Every way of training a bubble model."""

from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from classifier.bubbles.baseline import INPUT_PX, BaselineModel
from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.examples import thumbnail, unpack_thumbnails
from classifier.bubbles.features import PAPER_SIZE_PX, PIXEL_VIEWS, View, restore_view
from classifier.bubbles.model import BubbleModel
from classifier.common.arrays import Array
from classifier.models import model_file
from classifier.sky.disc import Disc
from classifier.starters import BUBBLE_EXAMPLES, starter_path
from classifier.training.datasets import DataSet
from classifier.training.recipes import Recipe, TrainingOptions
from classifier.training.rehearsal import with_rehearsal

STARTER_EXAMPLES = 900


@dataclass(frozen=True)
class PcaRecipe:
    view_name: str
    ranked: bool
    max_components: int

    def view(self, size_px: int = PAPER_SIZE_PX) -> View:
        if self.view_name in PIXEL_VIEWS:
            return PIXEL_VIEWS[self.view_name](size_px)
        manifest, weights = model_file.unpack(starter_path("bubbles").read_bytes())
        return restore_view(manifest.settings, weights)

    def detector(self) -> BubbleDetector:
        return BubbleDetector(self.ranked, self.max_components)

    def train(self, data: DataSet, run: TrainingOptions) -> BubbleModel:
        view, thumbnails = self.view(), []
        shares_view = self.view_name not in PIXEL_VIEWS
        if run.with_starter and not shares_view:
            data = with_rehearsal(data, data.absent_classes)

        def prepare(pixels: Array, disc: Disc) -> Array:
            thumbnails.append(thumbnail(pixels, disc))
            return view.prepare(pixels, disc)

        matrices = data.stack(prepare, view.matrices)
        examples: tuple[Array, ...] = matrices, data.labels, data.nights
        if run.with_starter and shares_view:
            known, pictures = _starter_examples()
            # However few the new frames are, they have half the say in the choice of components.
            weights = np.repeat([STARTER_EXAMPLES / len(data), 1], [len(data), STARTER_EXAMPLES])
            examples = *map(np.concatenate, zip(examples, known, strict=True)), weights
            thumbnails += pictures
        return BubbleModel(view, self.detector().fit(*examples), thumbnails)


def _starter_examples() -> tuple[tuple[Array, Array, Array], list[bytes]]:
    """Matrices, labels and nights, and thumbnails. All of them would outvote the new frames."""
    manifest, weights = model_file.unpack(starter_path("bubbles").read_bytes())
    stored = safetensors.numpy.load_file(BUBBLE_EXAMPLES)
    labels = np.array(manifest.settings["fitted_classes"])[weights["reference_classes_"]]
    chosen = np.linspace(0, len(labels) - 1, STARTER_EXAMPLES).astype(int)
    nights = np.char.add("simulated ", stored["nights"].astype(str))
    thumbnails = unpack_thumbnails(weights)
    return (
        (stored["matrices"][chosen].astype(np.float32), labels[chosen], nights[chosen]),
        [thumbnails[index] for index in chosen],
    )


@dataclass(frozen=True)
class BaselineRecipe:
    architecture: str

    def train(self, data: DataSet, run: TrainingOptions) -> BaselineModel:
        model = BaselineModel.untrained(self.architecture, INPUT_PX[self.architecture])
        data = with_rehearsal(data, data.absent_classes) if run.with_starter else data
        model.fit(
            data.stack(model.prepare), data.labels, data.nights, run.progress, run.checkpoints
        )
        return model


# The paper sweeps up to 90 raw and 25 Radon components, and ranks the first 30 and 10.
PCA_RECIPES = {
    "xai-learned": PcaRecipe("learned", ranked=True, max_components=12),
    "2dpca-raw": PcaRecipe("raw", ranked=False, max_components=90),
    "2dpca-radon": PcaRecipe("radon", ranked=False, max_components=25),
    "xai-raw": PcaRecipe("raw", ranked=True, max_components=30),
    "xai-radon": PcaRecipe("radon", ranked=True, max_components=10),
    "xai-equalized": PcaRecipe("equalized", ranked=True, max_components=30),
}
RECIPES: dict[str, Recipe] = {**PCA_RECIPES, **{name: BaselineRecipe(name) for name in INPUT_PX}}
