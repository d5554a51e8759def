"""Reads a camera's coordinates from a FITS header."""

import math
import re
from collections.abc import Mapping
from typing import Any

from classifier.readers.frame import Origin

# Latitude and east longitude. A later pair takes priority.
PLACE_KEYS = (
    ("LATITUDE", "LONGITUD"),
    ("GEOLAT", "GEOLON"),
    ("OBS-LAT", "OBS-LONG"),
    ("SITELAT", "SITELON"),
    ("OBSGEO-B", "OBSGEO-L"),
    ("SITELAT", "SITELONG"),
    ("LAT-OBS", "LONG-OBS"),
    ("OBSLAT", "OBSLONG"),
)
ANGLE = re.compile(r"([-+NSEW]?) ?((?:\d+(?:\.\d*)?(?:[ :d°m'\"s]+|(?![\d.]))){1,3})([NSEW]?)")
EARTH_RADII_M = (6.3e6, 6.4e6)
WGS84 = 1


def placed(origin: Origin, header: Mapping[str, Any]) -> Origin:
    origin = origin.at(*_from_geocentric(header))
    for keys in PLACE_KEYS:
        origin = origin.at(*(_degrees(header.get(key)) for key in keys))
    return origin


def _degrees(value: object) -> object:
    """Convert an angle such as `-22 42 11` or `147:28 W` to degrees. Leave any other value."""
    if not (parts := ANGLE.fullmatch(str(value).strip().replace(",", "."))):
        return value
    numbers = [float(number) for number in re.findall(r"[\d.]+", parts[2])]
    if max(numbers[1:], default=0) > 60:
        return None
    size = sum(number / 60**place for place, number in enumerate(numbers))
    return -size if {parts[1], parts[3]} & set("-SW") else size


def _from_geocentric(header: Mapping[str, Any]) -> tuple[float | None, float | None]:
    position_m = [header.get(f"OBSGEO-{axis}") for axis in "XYZ"]
    numbers = [value for value in position_m if isinstance(value, int | float)]
    if len(numbers) < 3 or not EARTH_RADII_M[0] < math.hypot(*numbers) < EARTH_RADII_M[1]:
        return None, None
    import erfa  # slow to import

    longitude, latitude, _ = erfa.gc2gd(WGS84, numbers)
    return math.degrees(latitude), math.degrees(longitude)
