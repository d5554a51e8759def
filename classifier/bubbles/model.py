from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from classifier.arrays import Array
from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.views import View, restore_view
from classifier.sky.disc import Disc
from classifier.tasks import BUBBLES
from classifier.training.model_file import Manifest

FITTED_ARRAYS = (
    "eigenvalues_",
    "order_",
    "shares_",
    "accuracy_by_count_",
    "components_",
    "axes_",
    "references_",
    "reference_classes_",
)


@dataclass
class BubbleModel:
    """A view, and a detector fitted to that view's matrices."""

    view: View
    detector: BubbleDetector
    task = BUBBLES

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        return self.view.prepare(pixels, disc)

    def predict(self, prepared: Array) -> Array:
        # The detector knows only the classes that it was shown, in alphabetical order.
        to_task_order = self.detector.classes_[:, None] == np.array(BUBBLES.classes)
        return np.asarray(self.detector.predict_proba(self.view.matrices(prepared)) @ to_task_order)

    def settings(self) -> dict[str, Any]:
        return {
            **self.view.settings(),
            "detector": self.detector.get_params(),
            "fitted_classes": self.detector.classes_.tolist(),
            "sharpness": self.detector.sharpness_,
        }

    def weights(self) -> dict[str, Array]:
        return {
            **self.view.weights(),
            **{name: getattr(self.detector, name) for name in FITTED_ARRAYS},
        }

    @classmethod
    def restore(cls, manifest: Manifest, weights: dict[str, Array]) -> Self:
        settings = manifest.settings
        detector = BubbleDetector(**settings["detector"])
        detector.classes_ = np.array(settings["fitted_classes"])
        detector.sharpness_ = settings["sharpness"]
        for name in FITTED_ARRAYS:
            setattr(detector, name, weights[name])
        return cls(restore_view(settings, weights), detector)
