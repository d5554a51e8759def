"""Recognizing frames that hold no picture of the sky, or only part of one.

`examine` looks at one frame. Some faults only show against the night's other frames, so
`night_faults` has the last word.
"""

import zlib
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.disc import Disc

BLOCKS = 16
SAMPLES_A_BLOCK = 6  # along each side
MAX_FLAT_SHARE = 0.9
# The rank correlation of neighbouring blocks. Noise has about 0, and no real frame under 0.44.
MIN_LIKENESS = 0.25
# Random values differ from pixel to pixel this many times more than the sky's quiet parts do.
RANDOM_ROUGHNESS, MIN_RANDOM_BLOCKS = 8, 4
# A seam is a step between two rows that is this many times higher than any other near it.
SEAM_TIMES, SEAM_REACH_PX, MIN_SEAM_SHARE = 5, 8, 0.04
# Blocks are lit or dark at these shares of the sky's usual brightness.
LIT, DARK, MIN_MISPLACED_BLOCKS = 0.5, 0.2, 4


class Fault(StrEnum):
    """Why a frame is corrupt."""

    NONE = ""
    FLAT = "flat"
    NOISE = "noise"
    RANDOM = "random"
    TORN = "torn"
    SHIFTED = "shifted"
    FROZEN = "frozen"


REASONS = {
    Fault.FLAT: "its sky is constant or saturated",
    Fault.NOISE: "it holds only noise",
    Fault.RANDOM: "part of it is random values",
    Fault.TORN: "it is torn or cut off along a row",
    Fault.SHIFTED: "its picture has been shifted",
    Fault.FROZEN: "it repeats the frame before it",
}

# What `examine` finds. A reel stores these bytes.
CONDITION = np.dtype(
    [
        ("fault", "S8"),
        ("step_row", "<i4"),  # where the picture changes most from one row to the next
        ("is_seam", "?"),
        ("hash", "<u4"),  # of the sky's pixels, so that a burnt-in clock does not change it
        ("levels", "u1", BLOCKS**2),  # each block's brightness, in hundredths of the sky's
    ]
)


def examine(grey: Array, disc: Disc) -> Array:
    """Return a frame's `CONDITION`, as bytes."""
    places, inside = _sample_places(disc, grey.shape)
    sample = grey.take(places)  # (blocks, samples)
    means, sky = sample.mean(1), sample[inside]
    ordered = np.sort(means)
    dark, usual = ordered[BLOCKS // 2], np.sort(means[inside])[inside.sum() // 2]
    levels = ((means - dark) * (100 / (usual - dark or 1))).clip(0, 255)
    fault = Fault.NONE
    if max(np.count_nonzero(sky == v) for v in (sky.max(), sky.min())) > MAX_FLAT_SHARE * sky.size:
        fault = Fault.FLAT
    elif _likeness(means) < MIN_LIKENESS:
        fault = Fault.NOISE
    elif _is_partly_random(grey, places[inside], float(sample.min())):
        fault = Fault.RANDOM
    seam = _seam(grey, disc, float(ordered[-BLOCKS] - dark))
    found = fault.encode(), *seam, zlib.crc32(sky.data), levels
    return np.array([found], CONDITION).view(np.uint8)


def night_faults(conditions: Sequence[Array]) -> list[Fault]:
    """Return the fault of each of a night's frames, which are of one size and in time order."""
    if not conditions:
        return []
    frames = np.stack(conditions).view(CONDITION)[:, 0]
    own = frames["fault"].astype(str)
    # A step that most frames share is the edge of a caption, or of a sensor's two halves.
    _, which, sharing = np.unique(frames["step_row"], return_inverse=True, return_counts=True)
    torn = frames["is_seam"] & (sharing[which] <= len(frames) / 2)
    frozen = np.append(False, frames["hash"][1:] == frames["hash"][:-1])
    found = [own != "", frozen, torn, _shifted(frames["levels"], sound=own == "")]
    faults = np.select(found, [own, Fault.FROZEN.value, Fault.TORN.value, Fault.SHIFTED.value], "")
    return list(map(Fault, faults.tolist()))


@lru_cache(maxsize=4)
def _sample_places(disc: Disc, shape: tuple[int, int]) -> tuple[Array, Array]:
    """Return places in the flattened picture for each block, and which blocks are in the sky."""
    steps = (np.arange(BLOCKS * SAMPLES_A_BLOCK) + 0.5) / (BLOCKS * SAMPLES_A_BLOCK)
    rows, columns = (steps * shape[0]).astype(int), (steps * (shape[1] - 1)).astype(int)
    by_block = (BLOCKS, SAMPLES_A_BLOCK) * 2
    places = (rows[:, None] * shape[1] + columns).reshape(by_block).swapaxes(1, 2)
    y_px, x_px = np.divmod(places.reshape(BLOCKS**2, -1), shape[1])
    distance_px = np.hypot(x_px.mean(1) - disc.x_px, y_px.mean(1) - disc.y_px)
    inside = distance_px <= max(0.85 * disc.radius_px, distance_px.min())
    return places.reshape(BLOCKS**2, -1), inside


def _likeness(means: Array) -> float:
    """Ranks are used, so that a bright caption counts no more than any other few blocks."""
    ordered = np.sort(means)
    ranks = (ordered.searchsorted(means) + ordered.searchsorted(means, "right")) / len(means) - 1
    grid = ranks.reshape(BLOCKS, BLOCKS)
    across, down = np.mean(grid[:, 1:] * grid[:, :-1]), np.mean(grid[1:] * grid[:-1])
    return float(min(across, down) / (np.mean(ranks**2) or 1))


def _is_partly_random(grey: Array, places: Array, black: float) -> bool:
    """Random values are rough both across and down. The rays of an aurora are smooth one way."""
    sky = grey.take(places)
    across = _rough_blocks(sky, grey.take(places + 1), black)
    if across.sum() < MIN_RANDOM_BLOCKS:
        return False
    down = _rough_blocks(sky, grey.take(places + grey.shape[1], mode="clip"), black)
    return bool((across & down).sum() >= MIN_RANDOM_BLOCKS)


def _rough_blocks(sky: Array, beside: Array, black: float) -> Array:
    steps = np.sort(np.abs(sky - beside))
    roughness = steps[:, steps.shape[1] // 2]
    # Where a dark picture is clipped or compressed flat, the smallest step stands in for its noise.
    quiet = np.sort(roughness)[len(roughness) // 10] or steps[steps > 0].min(initial=np.inf)
    # Photon noise is also high in bright aurora, but is a small share of that brightness.
    rough: Array = roughness > np.maximum(RANDOM_ROUGHNESS * quiet, 0.25 * (sky.mean(1) - black))
    rough &= np.abs((sky - beside).sum(1)) < 0.4 * steps.sum(1)  # a steep edge slopes one way
    return rough


def _seam(grey: Array, disc: Disc, sky_counts: float) -> tuple[int, bool]:
    top, bottom = (int(disc.y_px + side * 0.9 * disc.radius_px) for side in (-1, 1))
    left, right = (int(disc.x_px + side * 0.8 * disc.radius_px) for side in (-1, 1))
    top, left = max(top, 0), max(left, 0)
    strip = grey[top : max(bottom, 0), left : max(right, 0) : max(1, (right - left) // 32)]
    if len(strip) < 2 * SEAM_REACH_PX + 3 or not strip.size:
        return -1, False
    # A decoder fills the rest of a cut picture with one shade, which may be as bright as the sky.
    last_rows = grey[top + len(strip) * 9 // 10 :: 4, ::4]
    if last_rows.min() == last_rows.max() > strip.min():
        return top + int(np.flatnonzero((strip != last_rows[0, 0]).any(1))[-1]), True
    middle = strip.shape[1] * 3 // 5
    steps = np.sort(np.abs(np.diff(strip, axis=0)))[:, middle]
    row = SEAM_REACH_PX + int(steps[SEAM_REACH_PX:-SEAM_REACH_PX].argmax())
    others = np.sort(steps[row - SEAM_REACH_PX : row + SEAM_REACH_PX + 1])[-2]
    # A line that was drawn on the picture has the same sky on both sides.
    lasting = np.sort(np.abs(strip[row + 4] - strip[row - 3]))[middle]
    rounding = min(3, np.ptp(strip) / 10)  # compression leaves steps of a count or two
    least = max(SEAM_TIMES * others, MIN_SEAM_SHARE * sky_counts, rounding)
    is_seam = min(steps[row], lasting) > least
    return top + row, bool(is_seam) and not _is_edge_of_a_box(strip, row, least, rounding)


def _is_edge_of_a_box(strip: Array, row: int, least_step: float, rounding: float) -> bool:
    """A caption's box has one shade, as lost rows do. Unlike them, it has sky beside it."""
    stepping = np.abs(strip[row + 1] - strip[row]) > least_step
    for side in strip[row : row + 2]:
        in_shade = np.abs(side - np.median(side[stepping])) <= rounding
        if in_shade[stepping].mean() >= 0.8 and in_shade.mean() < 0.85:
            return True
    return False


def _shifted(levels: Array, sound: Array) -> Array:
    """Mark the frames that are lit where the night is dark, and dark where it is lit."""
    if not sound.any():
        return sound
    usual = np.median(levels[sound][:: len(levels) // 200 + 1], axis=0)
    if (
        np.mean(usual > 200) > 0.25
    ):  # the sky is drawn on a brighter page, so it has no dark corners
        return np.zeros_like(sound)
    lit_corners = (levels[:, usual < 100 * DARK] > 100 * LIT).sum(1)
    dark_sky = (levels[:, usual > 100 * LIT] < 100 * DARK).sum(1)
    shifted: Array = np.minimum(lit_corners, dark_sky) >= MIN_MISPLACED_BLOCKS
    # Cloud and lamps can do that too, but moving their picture does not set it right.
    shifted[shifted] = [_fits_when_moved(own, usual) for own in levels[shifted]]
    return shifted


def _fits_when_moved(levels: Array, usual: Array) -> bool:
    """Try rolling the whole picture in every way, and its lower rows sideways."""
    own, wanted = (np.minimum(a, 100 * LIT).reshape(BLOCKS, BLOCKS) for a in (levels, usual))
    turns = (np.arange(BLOCKS)[:, None] + np.arange(BLOCKS)) % BLOCKS
    # The axes are the roll down, the row, and the roll sideways.
    misfits = np.abs(own[turns][..., turns] - wanted[:, None]).sum(-1)
    unmoved = misfits[0, :, :1]
    lower_rows = unmoved.sum() + np.cumsum((misfits[0] - unmoved)[::-1], axis=0).min()
    return bool(min(misfits.sum(1).min(), lower_rows) < 0.65 * unmoved.sum())
