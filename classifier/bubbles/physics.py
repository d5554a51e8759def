"""How fast an event's bubbles drift, and how deep and wide they are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage, signal

from classifier.common.arrays import Array
from classifier.sky.contrast import to_grey
from classifier.sky.layer import LayerMap
from classifier.sky.lens import Lens

# Frames are compared at this spacing: bubbles move a few cells in it, but keep their shape.
PAIR_SPACING_S = 480
MAX_PAIR_SPACING_S = 1500
MAX_SPEED_M_S = 350
MIN_CORRELATION = 0.5
MIN_DEPTH = 0.04
# A systematic error, which the scatter cannot show. On simulated nights the drift is wrong by this
# share, and usually too low.
METHOD_ERROR = 0.03
# At a zenith angle of 45°, a degree moves a point by this share of its distance along the layer.
ERROR_PER_LENS_DEG = 0.035
BACKGROUND_DEGREE = 4
MIN_CORNER_PX = 12
MAX_CORNER_SPREAD, MAX_DARK_FRAME_SPREAD = 0.15, 0.05  # as shares of the sky's light


@dataclass(frozen=True)
class Physics:
    """The measurements of one event. A value that could not be measured is None."""

    drift_m_s: float | None  # eastward: the mean of the series
    drift_error_m_s: float | None  # one standard error
    drift_series: list[tuple[float, float]]  # Unix time, m/s
    depth: float | None  # the share of the airglow that is missing
    width_km: float | None  # east to west, at half depth


def frames_to_measure(times_s: Array) -> list[int]:
    """Return the indices of frames spread through an event, which are all that `measure` needs."""
    spacing_s = min(PAIR_SPACING_S, (times_s[-1] - times_s[0]) / 4)
    chosen = [0]
    for index, time_s in enumerate(times_s):
        if time_s - times_s[chosen[-1]] >= max(spacing_s, 1):
            chosen.append(index)
    return chosen


def measure(
    frames: Iterable[tuple[float, Array]],
    lens: Lens,
    height_km: float,
    horizon_cut_deg: float = 0,
    lens_error_deg: float = 0,
    dark_frames: Callable[[], Sequence[Array]] = tuple,
) -> Physics:
    """Measure an event's drift, depth and width from (Unix time, pixels) pairs in any order."""
    layer = LayerMap(lens, height_km, horizon_cut_deg=horizon_cut_deg)
    depletions, dark_is_known = {}, True
    for time_s, pixels in frames:
        grey = to_grey(pixels)
        if (dark := _corner_level(grey, lens)) is None:
            dark = _dark_frame_level(
                grey, lens, [d for d in dark_frames() if d.dtype == pixels.dtype]
            )
        dark_is_known &= dark is not None
        # Drift and width need only the shapes, so for them a guess at the dark level will do.
        guess = grey.min() - np.ptp(np.percentile(grey, [1, 99])) / 2
        depletions[time_s] = _depletion(grey - (guess if dark is None else dark), layer)
    series = list(_drifts(depletions, layer))
    speeds = np.array([speed for _, speed in series])
    troughs = [
        trough for depletion in depletions.values() if (trough := _deepest_trough(depletion, layer))
    ]
    depth, width_km = np.median(troughs, axis=0).tolist() if troughs else (None, None)
    drift_m_s = float(speeds.mean()) if series else None
    return Physics(
        drift_m_s,
        _error(speeds, lens_error_deg),
        series,
        depth if dark_is_known else None,
        width_km,
    )


def _error(speeds: Array, lens_error_deg: float) -> float | None:
    if len(speeds) < 2:
        return None
    # From successive differences, so that slowing through the night is not taken for error.
    scatter = np.sqrt(np.mean(np.diff(speeds) ** 2) / 2 / len(speeds))
    systematic = np.hypot(METHOD_ERROR, ERROR_PER_LENS_DEG * lens_error_deg)
    return float(np.hypot(scatter, systematic * speeds.mean()))


def _corner_level(grey: Array, lens: Lens) -> float | None:
    """Return the level of the corners, or None if they are not an even dark beyond the sky."""
    corners = grey[~lens.disc.inner(1.1).mask(*grey.shape)]
    if corners.size < MIN_CORNER_PX:
        return None
    low, dark, high = np.percentile(corners, [20, 50, 70]).tolist()
    sky = np.median(grey[lens.disc.inner(0.8).mask(*grey.shape)])
    return dark if high - low < MAX_CORNER_SPREAD * (sky - dark) else None


def _dark_frame_level(grey: Array, lens: Lens, dark_frames: list[Array]) -> float | None:
    """Return the level of the dark frames, or None unless they agree and are below the sky's."""
    if not dark_frames:
        return None
    in_sky = lens.disc.inner(0.8).mask(*grey.shape)
    levels = [np.median(to_grey(pixels)[in_sky]) for pixels in dark_frames]
    faintest, sky = np.percentile(grey[in_sky], [1, 50])
    agree = np.ptp(levels) <= MAX_DARK_FRAME_SPREAD * (sky - max(levels))
    return float(np.median(levels)) if agree and max(levels) < faintest else None


def _depletion(counts: Array, layer: LayerMap) -> Array:
    """Map the share of light that is missing, against a smooth surface fitted to the bright sky."""
    starless = ndimage.median_filter(layer.project(counts), 5)
    light = np.log(np.maximum(starless, 1e-3 * np.abs(starless).max() + 1e-12))[layer.mask]
    x, y = (km[layer.mask] / layer.radius_km for km in (layer.east_km, layer.north_km))
    # The surface bends too little from east to west to follow bubbles, but may vary with distance
    # from the zenith, as a lens's brightness does.
    powers = [(i, j) for i in range(3) for j in range(BACKGROUND_DEGREE + 1 - i)]
    design = np.column_stack([*(x**i * y**j for i, j in powers), (x**2 + y**2) ** 2])
    weights = np.ones(len(light))
    for _ in range(8):
        weighted = design.T * weights
        below = light - design @ np.linalg.solve(weighted @ design, weighted @ light)
        weights = np.where(below > 0, 1, 0.03)
    depletion = np.zeros(layer.mask.shape)
    depletion[layer.mask] = 1 - np.exp(below)
    return depletion


def _drifts(depletions: dict[float, Array], layer: LayerMap) -> Iterator[tuple[float, float]]:
    """Yield Unix times and eastward speeds, by tracking the difference between frames.

    Trees and dirt would pull the speed towards zero, but they cancel in a difference.
    """
    changes = [
        ((earlier + later) / 2, _change(depletions[earlier], depletions[later]))
        for earlier, later in pairwise(sorted(depletions))
        if later - earlier <= MAX_PAIR_SPACING_S
    ]
    for (first_s, first), (second_s, second) in pairwise(changes):
        seconds = second_s - first_s
        shift_km = (
            _shift_km(first, second, seconds, layer) if seconds <= MAX_PAIR_SPACING_S else None
        )
        if shift_km is not None:
            yield first_s + seconds / 2, round(shift_km * 1000 / seconds, 1)


def _change(earlier: Array, later: Array) -> Array:
    """Return the difference between two maps, weighted towards where the bubbles are.

    Waves cross the rest of the sky at speeds of their own.
    """
    depleted = ndimage.gaussian_filter(np.maximum(np.maximum(earlier, later), 0), 3)
    return np.asarray((later - earlier) * depleted)


def _shift_km(earlier: Array, later: Array, seconds: float, layer: LayerMap) -> float | None:
    """Return the eastward shift that best lines up the bubbles' walls in two maps, if any does."""
    inner = ndimage.binary_erosion(layer.mask, iterations=5)
    first, second = (
        ndimage.gaussian_filter(d, (3, 2), order=(0, 1)) * inner for d in (earlier, later)
    )

    def overlap(one: Array, other: Array) -> Array:
        return np.asarray(signal.fftconvolve(other, one[:, ::-1], axes=1).sum(0))

    reach = min(int(MAX_SPEED_M_S * seconds / 1000 / layer.cell_km) + 2, len(inner) // 2)
    lags = slice(len(inner) - 1 - reach, len(inner) + reach)
    products = overlap(first, second)[lags]
    energies = overlap(first**2, inner)[lags] * overlap(inner, second**2)[lags]
    correlation = products / np.sqrt(np.maximum(energies, 1e-30))
    # Evenly spaced bubbles also match one spacing further on. The larger overlap decides.
    peaks = [i for i in signal.find_peaks(correlation)[0] if correlation[i] >= MIN_CORRELATION]
    if not peaks:
        return None
    best = max(peaks, key=lambda i: correlation[i] * products[i])
    before, at, after = correlation[best - 1 : best + 2]
    return float(
        (best - reach + (before - after) / (2 * (before - 2 * at + after))) * layer.cell_km
    )


def _deepest_trough(depletion: Array, layer: LayerMap) -> tuple[float, float] | None:
    """Return the depth and width of the deepest whole bubble on the east-west line overhead."""
    middle = len(depletion) // 2
    profile = depletion[middle - 2 : middle + 3, 1:-1].mean(0)
    peaks, _ = signal.find_peaks(profile, prominence=MIN_DEPTH, height=MIN_DEPTH)
    for peak in sorted(peaks, key=lambda peak: -profile[peak]):
        shallow = np.flatnonzero(profile < profile[peak] / 2)
        west, east = shallow[shallow < peak], shallow[shallow > peak]
        if west.size and east.size:
            return float(profile[peak]), float((east[0] - west[-1] - 1) * layer.cell_km)
    return None
