"""Choosing the dark frames that give a camera's dark level, where its pictures have no corners."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TypeVar

from classifier.pipeline.contents import Clues
from classifier.readers.name_words import DARK_FOLDER

MOST_DARKS = 3
# A dark frame's clock may be in any zone.
MAX_APART = timedelta(hours=24)

File = TypeVar("File")


def darks_for(
    name: str, clues: Clues, time: datetime, darks: Iterable[tuple[str, Clues, File]]
) -> list[File]:
    """Return those dark files that are this file's camera's, and nearest to `time`.

    They have its size, and lie in its folder or in a folder of darks beside or above it.
    """
    near = []
    for dark_name, dark, file in darks:
        path = DARK_FOLDER.split(dark_name.lower())[0]
        folder = path if DARK_FOLDER.search(dark_name.lower()) else path.rpartition("/")[0]
        taken = datetime.fromisoformat(dark.clock_time) if dark.clock_time else None
        apart = abs(taken - time.replace(tzinfo=None)) if taken else MAX_APART
        if (
            (dark.height_px, dark.width_px) == (clues.height_px, clues.width_px)
            and dark.origin.station in ("", clues.origin.station)
            and dark.origin.filter in ("", clues.origin.filter)
            and name.lower().startswith(f"{folder}/".lstrip("/"))
            and apart <= MAX_APART
        ):
            near.append((apart, dark_name, file))
    return [file for *_, file in sorted(near, key=lambda dark: dark[:2])[:MOST_DARKS]]
