"""The Radon transform, the bubble paper's eq. 7 and 8, for many frames at once."""

import math

import numpy as np
from scipy import sparse

from classifier.common.arrays import Array


def radon(images: Array, angles: int = 180) -> Array:
    """Turn images (N, size, size) into sinograms (N, ceil(size * sqrt 2), angles) over 180°.

    The sampling is scikit-image's with `circle=False`. Each angle is one sparse matrix, built once
    for the whole stack, so a larger stack is cheaper for each frame.
    """
    count, size_px, _ = images.shape
    # A border of zeros, so that samples at the edge need no special case.
    padded = np.pad(images.astype(np.float32), ((0, 0), (1, 1), (1, 1)))
    columns = np.ascontiguousarray(padded.reshape(count, -1).T)
    projections = [_line_sums(size_px, np.pi * step / angles) @ columns for step in range(angles)]
    return np.stack(projections, axis=-1).transpose(1, 0, 2)


def _line_sums(size_px: int, angle_rad: float) -> sparse.csr_array:
    """Row i adds up bilinear samples, a pixel apart, along the line at distance i."""
    bins = math.ceil(size_px * math.sqrt(2))
    steps = np.arange(bins, dtype=np.float32) - bins // 2
    cosine, sine, centre = math.cos(angle_rad), math.sin(angle_rad), size_px // 2 + 1
    x = cosine * steps[:, None] + sine * steps + centre
    y = cosine * steps - sine * steps[:, None] + centre
    inside = (x > 0) & (x < size_px + 1) & (y > 0) & (y < size_px + 1)
    (right, left_px), (down, top_px) = np.modf(x[inside]), np.modf(y[inside])
    stride = size_px + 2
    corner = top_px.astype(np.int32) * stride + left_px.astype(np.int32)
    cells = np.stack([corner, corner + 1, corner + stride, corner + stride + 1], axis=1)
    left, up = 1 - right, 1 - down
    weights = np.stack([left * up, right * up, left * down, right * down], axis=1)
    row_starts = np.append(0, 4 * np.cumsum(inside.sum(1))).astype(np.int32)
    return sparse.csr_array((weights.ravel(), cells.ravel(), row_starts), shape=(bins, stride**2))
