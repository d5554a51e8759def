from datetime import UTC, datetime

import numpy as np
import pytest

from classifier.sky.disc import Disc
from classifier.sky.ephemeris import sun_and_moon
from classifier.sky.lens import Lens, layer_position_km


def test_the_sun_at_the_pole_stands_at_its_declination():
    solstice = sun_and_moon(datetime(2023, 12, 22, 3, tzinfo=UTC), 90, 0)
    assert solstice.sun_altitude_deg == pytest.approx(-23.44, abs=0.02)


def test_sun_and_moon_meet_over_dallas_in_the_eclipse_of_2024():
    heavens = sun_and_moon(datetime(2024, 4, 8, 18, 42, tzinfo=UTC), 32.78, -96.80)
    assert heavens.sun_altitude_deg == pytest.approx(64.6, abs=0.2)
    assert heavens.moon_altitude_deg == pytest.approx(heavens.sun_altitude_deg, abs=0.05)
    assert heavens.moon_lit_fraction < 0.001


@pytest.mark.parametrize(
    ("north_deg", "mirrored", "east_px"),
    [(0, False, (150, 100)), (0, True, (50, 100)), (90, False, (100, 150))],
)
def test_where_east_lies(north_deg, mirrored, east_px):
    lens = Lens(Disc(100, 100, 100), 90, north_deg, mirrored)
    x_px, y_px = lens.pixels(np.radians(45), np.radians(90))
    assert (x_px, y_px) == pytest.approx(east_px)
    place_km = layer_position_km(*lens.directions(x_px, y_px), 250)
    assert place_km == pytest.approx(245.4 + 0j, abs=0.5)  # 250 on a flat Earth
