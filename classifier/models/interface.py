"""The one interface that all models share."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Protocol

from classifier.common.arrays import Array
from classifier.models import model_file
from classifier.models.explanation import Explanation, MoonAltitudes
from classifier.sky.disc import Disc
from classifier.tasks import Task


class Model(Protocol):
    task: Task
    kind: str

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        """One frame, of any size and depth, as the model wants it."""

    def predict(self, prepared: Array) -> Array:
        """A stack of prepared frames -> (N, classes) probabilities, in the task's order."""

    def explain(
        self, prepared: Array, moon_altitudes_deg: MoonAltitudes = ()
    ) -> tuple[Array, list[Explanation]]:
        """The same probabilities, and the reasons for the label that `Task.verdict` gives."""

    def settings(self) -> dict[str, Any]:
        """With `weights`, all that is needed to restore it."""

    def weights(self) -> dict[str, Array]: ...


def explain_all(
    model: Model,
    greys: Iterable[Array],
    disc: Disc,
    on_gpu: bool | None = None,
    moon_altitudes_deg: Iterable[float | None] = (),
) -> Iterator[tuple[Array, Explanation]]:
    """The probabilities and reasons for each of one camera's frames.

    A frame's Moon altitude is taken only after its picture, so both may come from one stream.
    """
    from classifier.models import compute, inference

    overlap = compute.device().type == "cuda" if on_gpu is None else on_gpu
    stacks = inference.stacked((model.prepare(grey, disc) for grey in greys), overlap)
    altitudes_deg = iter(moon_altitudes_deg)
    for stack in stacks:
        yield from zip(*model.explain(stack, list(islice(altitudes_deg, len(stack)))), strict=True)


def save_model(model: Model, recipe: str, **provenance: Any) -> bytes:
    """`provenance` is the manifest's fields from `training_data` on."""
    task = model.task
    manifest = model_file.Manifest(
        task.name, recipe, model.kind, list(task.classes), model.settings(), **provenance
    )
    return model_file.pack(manifest, model.weights())


def load_model(data: bytes) -> Model:
    manifest, weights = model_file.unpack(data)
    restore = model_file.model_class(manifest).restore
    try:
        model: Model = restore(manifest.settings, weights)
    except model_file.DAMAGE as error:
        raise model_file.ModelFileError(
            "This model file's weights do not fit its settings."
        ) from error
    return model
