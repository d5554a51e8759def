"""The Sun and Moon from a station. Altitudes only: polar night has no sunset to compute."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

import ephem


@dataclass(frozen=True)
class SunAndMoon:
    """Geometric altitudes of the centres, without refraction."""

    sun_altitude_deg: float
    moon_altitude_deg: float
    moon_lit_fraction: float


def sun_and_moon(time: datetime, latitude_deg: float, longitude_deg: float) -> SunAndMoon:
    observer = ephem.Observer()
    observer.lat, observer.lon = math.radians(latitude_deg), math.radians(longitude_deg)
    observer.pressure = 0
    observer.date = time.astimezone(UTC).replace(tzinfo=None)
    moon = ephem.Moon(observer)
    return SunAndMoon(
        math.degrees(ephem.Sun(observer).alt), math.degrees(moon.alt), moon.moon_phase
    )
