"""The one interface that all models share."""

import pkgutil
from typing import Any, Protocol

from classifier.arrays import Array
from classifier.explanation import Explanation
from classifier.sky.disc import Disc
from classifier.tasks import Task
from classifier.training import model_file

# By name, because torch takes seconds to import and most commands never need it.
KINDS = {
    "2dpca": "classifier.bubbles.model:BubbleModel",
    "baseline": "classifier.bubbles.baseline:BaselineModel",
    "cnn-transformer": "classifier.aurora.model:AuroraModel",
}


class Model(Protocol):
    task: Task
    kind: str

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        """One frame, of any size and depth, as the model wants it."""

    def predict(self, prepared: Array) -> Array:
        """A stack of prepared frames -> (N, classes) probabilities, in the task's order."""

    def explain(self, prepared: Array) -> tuple[Array, list[Explanation]]:
        """The same probabilities, and the reasons for each frame's."""

    def settings(self) -> dict[str, Any]:
        """With `weights`, all that is needed to restore it."""

    def weights(self) -> dict[str, Array]: ...


def save_model(model: Model, recipe: str, **provenance: Any) -> bytes:
    """`provenance` is the manifest's `training_data`, `split` and `metrics`."""
    task = model.task
    manifest = model_file.Manifest(
        task.name, recipe, model.kind, list(task.classes), model.settings(), **provenance
    )
    return model_file.pack(manifest, model.weights())


def load_model(data: bytes) -> Model:
    manifest, weights = model_file.unpack(data)
    if manifest.kind not in KINDS:
        raise model_file.ModelFileError(f"This version cannot run a {manifest.kind} model.")
    model: Model = pkgutil.resolve_name(KINDS[manifest.kind]).restore(manifest.settings, weights)
    return model
