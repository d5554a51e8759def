"""The one interface that bubble and aurora models share."""

from typing import Any, Protocol

from classifier.arrays import Array
from classifier.sky.disc import Disc
from classifier.tasks import Task
from classifier.training import model_file


class Model(Protocol):
    task: Task

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        """One frame, of any size and depth, as the model wants it."""

    def predict(self, prepared: Array) -> Array:
        """A stack of prepared frames -> (N, classes) probabilities, in the task's order."""

    def settings(self) -> dict[str, Any]:
        """With `weights`, all that is needed to restore it."""

    def weights(self) -> dict[str, Array]: ...


def save_model(model: Model, recipe: str, **provenance: Any) -> bytes:
    """`provenance` is the manifest's `training_data`, `split` and `metrics`."""
    classes = list(model.task.classes)
    manifest = model_file.Manifest(model.task.name, recipe, classes, model.settings(), **provenance)
    return model_file.pack(manifest, model.weights())


def load_model(data: bytes) -> Model:
    manifest, weights = model_file.unpack(data)
    # Imported here because torch takes seconds to load, and most commands never need it.
    from classifier.aurora.model import AuroraModel
    from classifier.bubbles.model import BubbleModel

    kinds: dict[str, type[AuroraModel | BubbleModel]] = {
        "aurora": AuroraModel,
        "bubbles": BubbleModel,
    }
    return kinds[manifest.task].restore(manifest, weights)
