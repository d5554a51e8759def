"""The code of the bubble recipes. `task.py` gives their names and settings."""

from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from classifier.bubbles.baseline import BaselineModel
from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.examples import thumbnail, unpack_thumbnails
from classifier.bubbles.features import PAPER_SIZE_PX, PIXEL_VIEWS, View, restore_view
from classifier.bubbles.model import BubbleModel
from classifier.bubbles.sharing import is_made_of_frames
from classifier.bubbles.task import BASELINES, BUBBLES, PCA_ENTRIES
from classifier.common.arrays import Array
from classifier.models import model_file
from classifier.sky.disc import Disc
from classifier.starters import BUBBLE_EXAMPLES
from classifier.training.datasets import DataSet
from classifier.training.recipes import TrainingOptions
from classifier.training.rehearsal import with_rehearsal

STARTER_EXAMPLES = 900


@dataclass(frozen=True)
class PcaRecipe:
    """Trains a 2DPCA detector on one view of the frames."""

    view_name: str
    ranked: bool
    max_components: int

    @property
    def copies_frames(self) -> bool:
        return is_made_of_frames({"view": self.view_name})

    def view(self, size_px: int = PAPER_SIZE_PX) -> View:
        if self.view_name in PIXEL_VIEWS:
            return PIXEL_VIEWS[self.view_name](size_px)
        manifest, weights = model_file.unpack(BUBBLES.starter.read_bytes())
        return restore_view(manifest.settings, weights)

    def detector(self) -> BubbleDetector:
        return BubbleDetector(self.ranked, self.max_components)

    def train(self, data: DataSet, options: TrainingOptions) -> BubbleModel:
        view, thumbnails = self.view(), []
        shares_view = self.view_name not in PIXEL_VIEWS
        if options.with_starter and not shares_view:
            data = with_rehearsal(data, data.absent_classes)

        def prepare(pixels: Array, disc: Disc) -> Array:
            thumbnails.append(thumbnail(pixels, disc))
            return view.prepare(pixels, disc)

        matrices = data.stack(prepare, view.matrices)
        examples: tuple[Array, ...] = matrices, data.labels, data.nights
        if options.with_starter and shares_view:
            known, pictures = _starter_examples()
            # However few the new frames are, they have half the say in the choice of components.
            weights = np.repeat([STARTER_EXAMPLES / len(data), 1], [len(data), STARTER_EXAMPLES])
            examples = *map(np.concatenate, zip(examples, known, strict=True)), weights
            thumbnails += pictures
        return BubbleModel(view, self.detector().fit(*examples), thumbnails)


def _starter_examples() -> tuple[tuple[Array, Array, Array], list[bytes]]:
    """Return the matrices, labels and nights of some starter examples, and their thumbnails.

    Only some are used, because all of them together would outvote the new frames.
    """
    manifest, weights = model_file.unpack(BUBBLES.starter.read_bytes())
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
    """Trains one of the networks that the paper compares with, from random weights."""

    architecture: str
    copies_frames = False

    def train(self, data: DataSet, options: TrainingOptions) -> BaselineModel:
        model = BaselineModel.untrained(self.architecture, BASELINES[self.architecture].input_px)
        data = with_rehearsal(data, data.absent_classes) if options.with_starter else data
        model.fit(
            data.stack(model.prepare),
            data.labels,
            data.nights,
            options.progress,
            options.checkpoints,
        )
        return model


PCA_RECIPES = {name: PcaRecipe(**entry.arguments) for name, entry in PCA_ENTRIES.items()}
