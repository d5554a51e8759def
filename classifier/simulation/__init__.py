"""Simulates skies whose true labels are known, for training, tests and the demo."""

from datetime import datetime
from pathlib import PurePath


def simulated_name(time_utc: datetime) -> str:
    """Return a simulated frame's file name. Its prefix keeps the frame out of real statistics."""
    return f"simulated_{time_utc:%Y%m%dT%H%M%S}Z.png"


def is_simulated(name: str) -> bool:
    return PurePath(name).name.startswith("simulated_")
