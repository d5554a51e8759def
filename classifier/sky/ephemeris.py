"""The Sun and Moon from a station. Altitudes decide everything: polar night has no sunset."""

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
    observer = _observer(time, latitude_deg, longitude_deg)
    moon = ephem.Moon(observer)
    return SunAndMoon(
        math.degrees(ephem.Sun(observer).alt), math.degrees(moon.alt), moon.moon_phase
    )


def hours_since_sunset(time: datetime, latitude_deg: float, longitude_deg: float) -> float | None:
    """At the ground, as almanacs give it. None by day, and where the Sun has not set for a day."""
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
