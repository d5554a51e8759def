"""The one interface that all models share."""

import pkgutil
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from classifier.arrays import Array
from classifier.explanation import Explanation
from classifier.sky.disc import Disc
from classifier.tasks import Task
from classifier.training import model_file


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


def explain_all(model: Model, prepared: Iterable[Array]) -> Iterator[tuple[Array, Explanation]]:
    """Each frame's probabilities and reasons, a batch at a time."""
    from classifier import compute

    for batch in compute.stacked(prepared):
        yield from zip(*model.explain(batch), strict=True)


def save_model(model: Model, recipe: str, **provenance: Any) -> bytes:
    """`provenance` is the manifest's fields from `training_data` on."""
    task = model.task
    manifest = model_file.Manifest(
        task.name, recipe, model.kind, list(task.classes), model.settings(), **provenance
    )
    return model_file.pack(manifest, model.weights())


def load_model(data: bytes) -> Model:
    manifest, weights = model_file.unpack(data)
    restore = pkgutil.resolve_name(model_file.KINDS[manifest.kind][1]).restore
    try:
        model: Model = restore(manifest.settings, weights)
    except model_file.DAMAGE as error:
        raise model_file.ModelFileError(
            "This model file's weights do not fit its settings."
        ) from error
    return model
