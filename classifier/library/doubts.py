"""Warning of what the stars say against a night's clock, or against the geometry given for it."""

import warnings
from collections.abc import Iterable

from classifier.library.choosing import SetAsideWarning
from classifier.library.night import Night
from classifier.nights.wording import clock_doubt


def warn_of_doubts(nights: Iterable[Night]) -> None:
    lines = []
    for night in nights:
        name, geometry = f"{night.station} {night.camera} {night.date}".strip(), night.geometry
        if geometry.clock_offset_min:
            lines.append(
                f"{name} is not counted: {clock_doubt(geometry.clock_offset_min)}. "
                "Mend clock_zone or longitude, or give trust_clock=True."
            )
        elif geometry.compass and geometry.compass.contradicted:
            lines.append(
                f"{name}: the stars were not used, and differ from the geometry that was given by "
                f"{geometry.compass.error_deg:.1f}°. Leave out north_deg and skymap to use them."
            )
    if lines:
        warnings.warn("\n".join(lines), SetAsideWarning, stacklevel=3)
