"""Simulated skies with known truth, for training, tests and the demo."""

from datetime import datetime
from pathlib import PurePath


def simulated_name(time_utc: datetime) -> str:
    """The name is the mark that keeps a simulated frame out of real statistics."""
    return f"simulated_{time_utc:%Y%m%dT%H%M%S}Z.png"


def is_simulated(name: str) -> bool:
    return PurePath(name).name.startswith("simulated_")
