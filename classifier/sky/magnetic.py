"""The Earth's magnetic field: its declination (IGRF), and magnetic local time (AACGM-v2)."""

import math
import threading
from datetime import UTC, datetime
from functools import lru_cache

# The years that the field model covers. Outside them, aacgmv2 fails or reuses its last date.
YEARS = range(1590, 2030)
_lock = threading.Lock()  # the library keeps its date in a global


def magnetic_local_hours(
    time: datetime, latitude_deg: float, longitude_deg: float, height_km: float
) -> float | None:
    """Return the magnetic local time in hours.

    Return None near the magnetic equator, where the coordinates are undefined, and in years that
    the field model does not cover.
    """
    import aacgmv2

    time = time.astimezone(UTC).replace(tzinfo=None)
    if time.year not in YEARS:
        return None
    with _lock:
        *_, hours = aacgmv2.get_aacgm_coord(latitude_deg, longitude_deg, height_km, time)
    return None if math.isnan(hours) else float(hours)


@lru_cache(maxsize=64)
def declination_deg(place_deg: tuple[float, float], year: int) -> float:
    """Return how far east of north the field points, at the airglow's height in that year.

    A year beyond the model's takes its last, since the field turns by only about 0.1° a year.
    """
    import ppigrf  # slow to import

    latitude_deg, longitude_deg = place_deg
    mid_year = datetime(min(max(year, 1900), YEARS[-1]), 7, 1)
    east, north, _ = ppigrf.igrf(longitude_deg, latitude_deg, 250, mid_year)
    return math.degrees(math.atan2(east.item(), north.item()))
