"""A view turns a frame into the matrix that 2DPCA works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier import compute
from classifier.arrays import Array
from classifier.bubbles import preparation
from classifier.bubbles.network import FeatureMaps, ring_weights
from classifier.bubbles.radon import radon
from classifier.sky.contrast import equalize, resize, to_grey
from classifier.sky.disc import Disc, round_mask

PAPER_SIZE_PX = 512


@dataclass
class View:
    """Two steps: `prepare` shrinks one frame, and `matrices` works on a stack of those."""

    size_px: int = PAPER_SIZE_PX
    name = "raw"

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        """The whole picture in stored counts, as the paper trains on."""
        return resize(to_grey(pixels), self.size_px, self.size_px)

    def matrices(self, prepared: Array) -> Array:
        return prepared

    def settings(self) -> dict[str, Any]:
        return {"view": self.name, "size_px": self.size_px}

    def weights(self) -> dict[str, Array]:
        return {}


class RadonView(View):
    name = "radon"

    def matrices(self, prepared: Array) -> Array:
        return radon(prepared)


class EqualizedView(View):
    name = "equalized"

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        sky = disc.inner(preparation.SKY_RADIUS).crop(to_grey(pixels), self.size_px)
        mask = round_mask(self.size_px)
        return np.asarray(equalize(sky, mask) * mask)


class LearnedView(View):
    """Rows are rings around the zenith, columns a network's channels.

    Averaging round a ring forgets where a bubble is, which distances between pixels cannot.
    """

    name = "learned"

    def __init__(self, network: FeatureMaps) -> None:
        super().__init__(preparation.SIZE_PX)
        self.network = network

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        return preparation.prepare(pixels, disc)

    def matrices(self, prepared: Array) -> Array:
        return np.asarray(np.einsum("nchw,rhw->nrc", self.maps(prepared), ring_weights()))

    def maps(self, prepared: Array) -> Array:
        return compute.infer(self.network, prepared)

    def weights(self) -> dict[str, Array]:
        return compute.weights_of(self.network)


PIXEL_VIEWS = {view.name: view for view in (View, RadonView, EqualizedView)}


def restore_view(settings: dict[str, Any], weights: dict[str, Array]) -> View:
    if settings["view"] != LearnedView.name:
        return PIXEL_VIEWS[settings["view"]](settings["size_px"])
    network = FeatureMaps()
    compute.load_weights(network, weights)
    return LearnedView(network)
