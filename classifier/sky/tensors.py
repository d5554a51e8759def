"""Cropping and contrast for a whole stack at once, on the GPU. See `disc` and `contrast`."""

import numpy as np
import torch
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.sky.disc import Disc, round_mask


def crop(greys: torch.Tensor, disc: Disc, size_px: int) -> torch.Tensor:
    """(N, H, W) -> (N, size_px, size_px)."""
    rows = _resampling(greys.shape[1], disc.y_px, disc.radius_px, size_px)
    columns = _resampling(greys.shape[2], disc.x_px, disc.radius_px, size_px)
    return greys.new_tensor(rows) @ greys @ greys.new_tensor(columns.T)


def _resampling(length_px: int, centre_px: float, radius_px: float, size_px: int) -> Array:
    """Triangles that widen when it shrinks. Beyond the picture, its edge is repeated."""
    step_px = 2 * radius_px / size_px
    middles = centre_px - radius_px + step_px * (np.arange(size_px) + 0.5)
    reach_px = max(1, step_px)
    pixels = np.floor(middles)[:, None] + np.arange(-np.ceil(reach_px), np.ceil(reach_px) + 1)
    shares = np.maximum(0, 1 - np.abs(pixels + 0.5 - middles[:, None]) / reach_px)
    weights = np.zeros((size_px, length_px))
    cells = np.arange(size_px)[:, None], pixels.clip(0, length_px - 1).astype(int)
    np.add.at(weights, cells, shares / shares.sum(1, keepdims=True))
    return weights


def mask_for(squares: torch.Tensor) -> torch.Tensor:
    return torch.tensor(round_mask(squares.shape[-1]), device=squares.device)


def percentile(squares: torch.Tensor, mask: torch.Tensor, percent: float) -> torch.Tensor:
    """(N, 1, 1)."""
    return squares[:, mask].quantile(percent / 100, dim=1)[:, None, None]


def equalize(squares: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    levels = squares[:, mask].sort().values
    ranks = torch.searchsorted(levels, squares.flatten(1), right=True)
    return ranks.view_as(squares) / levels.shape[1]


def median_of_nine(squares: torch.Tensor) -> torch.Tensor:
    padded = torch.nn.functional.pad(squares, (1, 1, 1, 1), "replicate")
    return padded.unfold(1, 3, 1).unfold(2, 3, 1).flatten(3).median(3).values


def blur(squares: torch.Tensor, sigma_px: float) -> torch.Tensor:
    """With zeros beyond the edge."""
    one_way = ndimage.gaussian_filter1d(np.eye(squares.shape[-1]), sigma_px, mode="constant")
    return squares.new_tensor(one_way) @ squares @ squares.new_tensor(one_way)
