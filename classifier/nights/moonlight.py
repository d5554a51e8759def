"""Finding the moonlit frames that are not labelled `moon`.

A model calls a moonlit sky `moon` if it is quiet, and names the aurora if there is some. Leaving
out only the frames labelled `moon` would keep moonlit time just when it has an event.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.tasks import MOON_GONE_BELOW_DEG, Task

# Moonlight that spoils one frame spoils another with the Moon up to this much lower.
ALIKE_WITHIN_DEG = 5.0


class MoonFrame(NamedTuple):
    time_s: float
    label: str
    moon_altitude_deg: float
    shows_moon: bool
    corrupt: bool


def moonlit(frames: Sequence[MoonFrame], task: Task) -> list[bool]:
    """Mark the frames that show the Moon, and the events whose nearest quiet frame is `moon`."""
    if not task.moon_classes:
        return [False] * len(frames)
    hiding = task.event_classes | task.cloud_classes
    quiet = [frame for frame in frames if frame.label not in hiding and not frame.corrupt]
    quiet_s = np.array([frame.time_s for frame in quiet])
    nearest = np.searchsorted((quiet_s[1:] + quiet_s[:-1]) / 2, [frame.time_s for frame in frames])

    def like_its_neighbour(frame: MoonFrame, neighbour: MoonFrame) -> bool:
        lowest_deg = max(neighbour.moon_altitude_deg - ALIKE_WITHIN_DEG, MOON_GONE_BELOW_DEG)
        return neighbour.label in task.moon_classes and frame.moon_altitude_deg > lowest_deg

    return [
        frame.shows_moon
        or bool(quiet and frame.label in task.event_classes and like_its_neighbour(frame, quiet[i]))
        for frame, i in zip(frames, nearest.tolist(), strict=True)
    ]
