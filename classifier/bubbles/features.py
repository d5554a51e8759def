"""A view turns a frame into the matrix that 2DPCA works on."""

from itertools import product
from typing import Any

import numpy as np
import torch
from scipy.special import expit
from skimage.transform import iradon

from classifier.bubbles import preparation
from classifier.bubbles.network import FIRST_KERNEL, FeatureMaps, ring_weights
from classifier.bubbles.radon import radon
from classifier.common.arrays import Array
from classifier.models import compute
from classifier.models.inference import Runner, reduced_type
from classifier.sky.contrast import equalize, resize, to_grey
from classifier.sky.disc import Disc, round_mask

PAPER_SIZE_PX = 512
EVIDENCE_PX, MASK_PX = 24, 56
# The network's cells are coarse, so a pixel's contrast adds this many log-odds to find the walls.
WALL_LOG_ODDS = 3.0


class View:
    """The paper's raw view, and the base class of all views.

    A view works in three steps. `prepare` crops and scales one frame, `maps` transforms a stack of
    prepared frames, and `pool` reduces each result to a matrix.
    """

    name = "raw"
    sky_radius: float | None = None  # None if the view sees the whole picture

    def __init__(self, size_px: int = PAPER_SIZE_PX) -> None:
        self.size_px = size_px

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        return resize(to_grey(pixels), self.size_px, self.size_px)

    def maps(self, prepared: Array) -> Array:
        return prepared

    def pool(self, maps: Array) -> Array:
        return maps

    def matrices(self, prepared: Array) -> Array:
        """Turn a stack of prepared frames into the matrices (N, m, n) that 2DPCA works on."""
        return self.pool(self.maps(prepared))

    def draw_back(self, difference: Array, maps: Array, label: str) -> Array:
        """Map a difference (m, n) between two frames' matrices back to where it lies on the sky."""
        return resize(np.abs(difference), EVIDENCE_PX, EVIDENCE_PX)

    def mask(self, prepared: Array, maps: Array, is_event: bool) -> Array:
        """Return which pixels lie in a bubble. Only the learned view can tell."""
        return np.zeros((MASK_PX, MASK_PX), bool)

    def settings(self) -> dict[str, Any]:
        return {"view": self.name, "size_px": self.size_px}

    def weights(self) -> dict[str, Array]:
        return {}


class RadonView(View):
    name = "radon"

    def maps(self, prepared: Array) -> Array:
        return radon(prepared)

    def draw_back(self, difference: Array, maps: Array, label: str) -> Array:
        coarse = resize(difference, difference.shape[1], round(2 * EVIDENCE_PX * 2**0.5))
        return super().draw_back(iradon(coarse, circle=False), maps, label)


class EqualizedView(View):
    name = "equalized"
    sky_radius = preparation.SKY_RADIUS

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        sky = disc.inner(preparation.SKY_RADIUS).crop(to_grey(pixels), self.size_px)
        mask = round_mask(self.size_px)
        return np.asarray(equalize(sky, mask) * mask)


class LearnedView(View):
    """A matrix whose rows are rings around the zenith and whose columns are a network's channels.

    Averaging around a ring makes a bubble look the same in every direction. Distances between
    pixels cannot do that.
    """

    name = "learned"
    sky_radius = preparation.SKY_RADIUS

    def __init__(self, network: FeatureMaps, locator: Array) -> None:
        """`locator` (a weight for each channel, then a bias) gives a cell's bubble log-odds."""
        super().__init__(preparation.SIZE_PX)
        self.network, self.locator = network, locator
        self.rings = ring_weights()
        # The CPU uses float32. bfloat16 is too coarse unless close calls are run again, and a vote
        # of neighbours has no margin by which to find them.
        self.runner = Runner.optimized(
            network, reduced_type() if compute.device().type == "cuda" else torch.float32
        )

    def prepare(self, pixels: Array, disc: Disc) -> Array:
        return preparation.prepare(pixels, disc)

    def maps(self, prepared: Array) -> Array:
        """Average the network's maps over four turns and their mirror images, to steady them."""
        total = np.zeros(())
        for turns, step in product(range(4), (1, -1)):
            maps = self.runner(np.rot90(prepared, turns, (2, 3))[..., ::step])
            total = total + np.rot90(maps[..., ::step], -turns, (2, 3))
        return (total / 8).astype(np.float32)

    def pool(self, maps: Array) -> Array:
        return np.asarray(np.einsum("nchw,rhw->nrc", maps, self.rings))

    def draw_back(self, difference: Array, maps: Array, label: str) -> Array:
        if label == "event":
            # The components respond to a bubble anywhere nearby, so the locator places it better.
            cells = expit(self._log_odds(maps))
        else:
            direction = difference.mean(0)
            other = (self.pool(maps[None])[0] - difference).mean(0)
            cells = np.tensordot(direction, maps, 1) - direction @ other
        return np.asarray(cells * self.rings.any(0))

    def mask(self, prepared: Array, maps: Array, is_event: bool) -> Array:
        cells, contrast = (resize(a, MASK_PX, MASK_PX) for a in (self._log_odds(maps), prepared[1]))
        log_odds = cells + WALL_LOG_ODDS * (0.5 - contrast)
        log_odds[~round_mask(MASK_PX)] = -np.inf
        # An event has a bubble somewhere, so its likeliest place is marked even if it is faint.
        return np.asarray(log_odds > min(0, log_odds.max() - 1 if is_event else 0))

    def _log_odds(self, maps: Array) -> Array:
        return np.asarray(np.tensordot(self.locator[:-1], maps, 1) + self.locator[-1])

    def weights(self) -> dict[str, Array]:
        return {**compute.weights_of(self.network), "locator": self.locator}


PIXEL_VIEWS = {view.name: view for view in (View, RadonView, EqualizedView)}


def restore_view(settings: dict[str, Any], weights: dict[str, Array]) -> View:
    if settings["view"] != LearnedView.name:
        return PIXEL_VIEWS[settings["view"]](settings["size_px"])
    network = FeatureMaps(channels=weights[FIRST_KERNEL].shape[1])
    compute.load_weights(network, weights)
    return LearnedView(network, weights["locator"])
