"""Small bar charts of how a model was made."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from classifier.models import model_file
from webapp.storage import blobs

SHOWN_EIGENVALUES = 30


@dataclass(frozen=True)
class Chart:
    title: str
    axis: str
    top: str  # This is the value of a bar at full height.
    # Each bar has its number, its height in percent, its value as text, and whether it is marked.
    bars: list[tuple[int, float, str, bool]]


def chart(
    title: str, axis: str, values: Sequence[float], form: str, marked: Collection[int] = ()
) -> Chart:
    top = max(values, default=0) or 1
    bars = [
        (place + 1, round(100 * value / top, 1), format(value, form), place in marked)
        for place, value in enumerate(values)
    ]
    return Chart(title, axis, format(top, form), bars)


@lru_cache(maxsize=16)
def component_charts(model_sha256: str) -> list[Chart]:
    """Build the bubble paper's charts for a 2DPCA model, marking the components in use."""
    _, weights = model_file.unpack(blobs.read_bytes(model_sha256))
    if "eigenvalues_" not in weights:
        return []
    used, eigenvalues = weights["components_"].tolist(), weights["eigenvalues_"]
    shares = (eigenvalues / np.sum(eigenvalues))[:SHOWN_EIGENVALUES].tolist()
    accuracies = weights["accuracy_by_count_"].tolist()
    return [
        chart("Eigenvalues, as shares of their sum", "Component", shares, ".1%", used),
        chart("Contribution", "Component", weights["shares_"].tolist(), ".1%", used),
        chart("Accuracy between training nights", "Components", accuracies, ".1%", [len(used) - 1]),
    ]
