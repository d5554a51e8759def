"""Why a model gave a frame its label. Plain values, so that it can be stored as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from classifier.common.arrays import Array
from classifier.tasks import Task

# One for each frame, and None where it is unknown. Empty if it is unknown for all of them.
MoonAltitudes: TypeAlias = Sequence[float | None]


@dataclass(frozen=True)
class Explanation:
    # Where the evidence lies, 0 to 100, over the square around `sky_radius` of the disc.
    evidence: list[list[int]] = field(default_factory=list)
    sky_radius: float | None = None  # None: over the whole picture
    supports: str = ""  # the frame's label, which the evidence is for
    rather_than: str = ""
    # The three nearest labelled examples: index in the model, label and distance.
    neighbours: list[tuple[int, str, float]] = field(default_factory=list)
    # Component number, from 1 by eigenvalue, and its share of the margin. The sizes sum to 1.
    contributions: list[tuple[int, float]] = field(default_factory=list)
    unfamiliar: bool = False  # far from everything that the model was trained on


def final_labels(task: Task, probabilities: Array, moon_altitudes_deg: MoonAltitudes) -> list[str]:
    """The label that each frame gets, which is the class that a model has to explain."""
    altitudes_deg = moon_altitudes_deg or [None] * len(probabilities)
    return [task.verdict(*frame).label for frame in zip(probabilities, altitudes_deg, strict=True)]


def as_percent(evidence: Array) -> Any:
    """Evidence in favour, against the strongest cell of its map. (..., rows, columns), as lists."""
    favour = np.maximum(np.nan_to_num(evidence), 0)
    strongest = favour.max((-2, -1), keepdims=True)
    return np.rint(100 * favour / np.where(strongest, strongest, 1)).astype(int).tolist()
