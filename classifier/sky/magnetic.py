"""Magnetic local time, in AACGM-v2 coordinates."""

import math
import threading
from datetime import UTC, datetime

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
