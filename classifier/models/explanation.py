"""Why a model gave a frame its label, in plain values that can be stored as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from classifier.common.arrays import Array
from classifier.tasks import Task

# The Moon's altitude for each frame, or None where it is unknown. The sequence may be empty if it
# is unknown for every frame.
MoonAltitudes: TypeAlias = Sequence[float | None]


@dataclass(frozen=True)
class Explanation:
    # A map of the evidence, from 0 to 100. It covers the square around the inner part of the disc,
    # whose radius is `sky_radius` times the disc's.
    evidence: list[list[int]] = field(default_factory=list)
    sky_radius: float | None = None  # None if the map covers the whole picture
    supports: str = ""  # the frame's label, which the evidence is for
    rather_than: str = ""
    # The three nearest labelled examples: index in the model, label and distance.
    neighbours: list[tuple[int, str, float]] = field(default_factory=list)
    # Each 2DPCA component's number (1 has the largest eigenvalue), and its share of the label's
    # lead over `rather_than`. The shares' absolute values sum to 1.
    contributions: list[tuple[int, float]] = field(default_factory=list)
    # The pixels that lie in a bubble, over the same square as the evidence. See `unpack_mask`.
    mask: str = ""
    unfamiliar: bool = False  # far from everything that the model was trained on


def final_labels(task: Task, probabilities: Array, moon_altitudes_deg: MoonAltitudes) -> list[str]:
    """Return the label that each frame finally gets, which is the one that a model must explain."""
    altitudes_deg = moon_altitudes_deg or [None] * len(probabilities)
    return [task.verdict(*frame).label for frame in zip(probabilities, altitudes_deg, strict=True)]


def as_percent(evidence: Array) -> Any:
    """Scale evidence maps (..., rows, columns) so that each map's strongest cell is 100.

    Evidence against the label becomes 0. The result is nested lists of integers.
    """
    favour = np.maximum(np.nan_to_num(evidence), 0)
    strongest = favour.max((-2, -1), keepdims=True)
    return np.rint(100 * favour / np.where(strongest, strongest, 1)).astype(int).tolist()
