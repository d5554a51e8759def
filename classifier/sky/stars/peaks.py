"""Finding the points of light in frames that may be stars."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.sky.disc import Disc

WORKING_SIDE_PX = 640
MOST_PEAKS = 250
MIN_SIGNAL_TO_NOISE = 3.0
NOISE_BLOCK_PX = 16
RING_PX = 3
# In this time most stars move further than their own width, and hot pixels stay where they are.
MOVED_AFTER_S = 900

_AROUND = np.exp(2j * np.pi * np.arange(16) / 16) * (RING_PX + 0.2)
RING_ROWS, RING_COLUMNS = np.rint([_AROUND.imag, _AROUND.real]).astype(int)


@dataclass(frozen=True)
class Peaks:
    """One frame's points of light, the clearest first."""

    time_s: float
    points: Array  # complex x + iy
    signal_to_noise: Array


def working_reduction(shape: tuple[int, ...]) -> int:
    """Return the whole factor by which a frame is shrunk to make its stars a few pixels wide."""
    return max(1, round(min(shape[:2]) / WORKING_SIDE_PX))


def working_picture(grey: Array) -> Array:
    factor = working_reduction(grey.shape)
    return grey if factor == 1 else np.asarray(Image.fromarray(grey).reduce(factor))


def find_peaks(frames: Sequence[tuple[float, Array]], disc: Disc) -> list[Peaks]:
    """Find the peaks in each (Unix time, working picture), less those that never move."""
    smooths = [_smooth(picture) for _, picture in frames]
    clarities = [_clarity(smooth) for smooth in smooths]
    found = []
    for (time_s, _), smooth, (clarity, noise) in zip(frames, smooths, clarities, strict=True):
        rows, columns = _summits(clarity, disc)
        ring = np.sort(smooth[rows[:, None] + RING_ROWS, columns[:, None] + RING_COLUMNS])
        # An edge or an arc is as bright somewhere on the ring. A star outshines nearly all of it.
        height = (smooth[rows, columns] - ring[:, -3]) / noise[rows, columns]
        others = [
            other[rows, columns]
            for (other_s, _), (other, _) in zip(frames, clarities, strict=True)
            if abs(other_s - time_s) > MOVED_AFTER_S
        ]
        if others:
            height[np.quantile(others, 0.75, axis=0) > 0.4 * clarity[rows, columns]] = 0
        best = np.argsort(-height)[:MOST_PEAKS]
        best = best[height[best] > MIN_SIGNAL_TO_NOISE / 2]
        found.append(Peaks(time_s, _centres(clarity, rows[best], columns[best]), height[best]))
    return found


def independent_frames(times_s: Sequence[float], best_first: Iterable[int]) -> list[int]:
    """Choose frames between which the stars have moved, preferring those that are listed first."""
    chosen: list[int] = []
    for frame in best_first:
        if all(abs(times_s[frame] - times_s[other]) > MOVED_AFTER_S for other in chosen):
            chosen.append(frame)
    return chosen


def _smooth(picture: Array) -> Array:
    """Blur by the weights 1, 2, 1. Slices do it five times faster than `ndimage`."""
    padded = np.pad(picture, 1, mode="edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:])


def _clarity(smooth: Array) -> tuple[Array, Array]:
    """Return how far each pixel stands above its surroundings, in local noise, and that noise."""
    detail = smooth - ndimage.uniform_filter(smooth, 2 * RING_PX + 1)
    height_px, width_px = detail.shape
    side = NOISE_BLOCK_PX // 2
    sample = np.abs(detail[::2, ::2])
    rows, columns = sample.shape[0] // side, sample.shape[1] // side
    blocks = sample[: rows * side, : columns * side].reshape(rows, side, columns, side)
    noise = 1.5 * np.sort(blocks.swapaxes(1, 2).reshape(rows, columns, -1))[..., side**2 // 2]
    # Where a picture is clipped flat, the faintest speck would otherwise look like a bright star.
    floor = 0.5 * np.median(noise[noise > 0]) if noise.any() else 1
    image = Image.fromarray(np.maximum(noise, floor).astype(np.float32))
    noise = np.asarray(image.resize((width_px, height_px), Image.Resampling.BILINEAR))
    return detail / noise, noise


def _summits(clarity: Array, disc: Disc) -> tuple[Array, Array]:
    edge = RING_PX + 1
    inner = clarity[edge:-edge, edge:-edge] > MIN_SIGNAL_TO_NOISE
    rows, columns = np.divmod(np.flatnonzero(inner), inner.shape[1]) + np.array(edge)
    keep = np.hypot(columns + 0.5 - disc.x_px, rows + 0.5 - disc.y_px) < 0.92 * disc.radius_px
    for down, right in ((0, 1), (1, -1), (1, 0), (1, 1)):
        keep &= clarity[rows, columns] > clarity[rows + down, columns + right]
        keep &= clarity[rows, columns] >= clarity[rows - down, columns - right]
    return rows[keep], columns[keep]


def _centres(clarity: Array, rows: Array, columns: Array) -> Array:
    def shift(down: int, right: int) -> Array:
        before = clarity[rows - down, columns - right]
        after = clarity[rows + down, columns + right]
        return np.asarray((before - after) / (2 * (before + after - 2 * clarity[rows, columns])))

    return columns + 0.5 + shift(0, 1) + 1j * (rows + 0.5 + shift(1, 0))
