"""The paper's two preparations as steps for a scikit-learn Pipeline."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from classifier.bubbles.radon import radon
from classifier.common.arrays import Array
from classifier.sky.contrast import equalize


class Equalizer(TransformerMixin, BaseEstimator):
    """Equalizes a stack (N, H, W) of 8- or 16-bit frames (eq. 4 to 6), keeping their type."""

    def fit(self, images: Array, labels: Array | None = None) -> Self:
        return self

    def transform(self, images: Array) -> Array:
        if images.dtype not in (np.uint8, np.uint16):
            raise ValueError(f"Expected 8- or 16-bit frames; got {images.dtype}.")
        brightest = np.iinfo(images.dtype).max
        return np.stack(
            [np.rint(equalize(image) * brightest).astype(images.dtype) for image in images]
        )


class RadonTransformer(TransformerMixin, BaseEstimator):
    """Applies the Radon transform (eq. 7 and 8) to a stack (N, size, size)."""

    def __init__(self, angles: int = 180) -> None:
        self.angles = angles

    def fit(self, images: Array, labels: Array | None = None) -> Self:
        return self

    def transform(self, images: Array) -> Array:
        return radon(images, self.angles)
