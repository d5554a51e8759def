"""The Sun and Moon as seen from a station.

The counting rules use their altitudes and not the time of sunset, because polar night has none.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

import ephem


@dataclass(frozen=True)
class SunAndMoon:
    """The altitudes are geometric: they are those of the centres, without refraction."""

    sun_altitude_deg: float
    moon_altitude_deg: float
    moon_lit_fraction: float


def sun_and_moon(time: datetime, latitude_deg: float, longitude_deg: float) -> SunAndMoon:
    observer = _observer(time, latitude_deg, longitude_deg)
    moon = ephem.Moon(observer)
    return SunAndMoon(
        math.degrees(ephem.Sun(observer).alt), math.degrees(moon.alt), moon.moon_phase
    )


def hours_since_sunset(time: datetime, latitude_deg: float, longitude_deg: float) -> float | None:
    """Return the hours since sunset at ground level, as almanacs define it.

    Return None by day, and when the Sun has not set in the last 24 hours.
    """
    observer = _observer(time, latitude_deg, longitude_deg)
    observer.horizon = math.radians(-34 / 60)  # refraction
    if ephem.Sun(observer).alt > 0:
        return None
    try:
        hours = 24 * float(observer.date - observer.previous_setting(ephem.Sun()))
    except ephem.CircumpolarError:
        return None
    return hours if hours < 24 else None


def _observer(time: datetime, latitude_deg: float, longitude_deg: float) -> ephem.Observer:
    observer = ephem.Observer()
    observer.lat, observer.lon = math.radians(latitude_deg), math.radians(longitude_deg)
    observer.pressure = 0
    observer.date = time.astimezone(UTC).replace(tzinfo=None)
    return observer
