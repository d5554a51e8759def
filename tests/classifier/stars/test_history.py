"""What a night takes from the nights around it."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from classifier.pipeline.geometry import Optics, geometry_of
from classifier.sky.disc import Disc
from classifier.sky.lens import SKY_GRID, Lens
from classifier.sky.stars import clock, history
from classifier.sky.stars.cloud import ClearSky
from classifier.sky.stars.fit import StarFit

PLACE_DEG = (78.9, 11.9)
LENS = Lens(Disc(250, 240, 230), 85, 34, True, -0.06, 0.4, -0.3, 0.01, -0.005)


def fit(lens=LENS, offset_min=0, **changes):
    clear = ClearSky(1000, 10, 0.4, 0, False)
    return StarFit(replace(lens, **changes), offset_min, 80, 0.1, 0.03, 0.1, 0, (), False, clear)


def geometry(fits, place, **optics):
    return geometry_of(LENS.disc, Optics(**optics), history.calibration_at(fits, place, PLACE_DEG))


def test_a_lens_maps_rays_to_pixels_and_back():
    assert LENS.rays(LENS.project(SKY_GRID)) == pytest.approx(SKY_GRID, abs=1e-5)
    assert LENS.with_rim(200).difference_deg(LENS) < 1e-3


def test_a_cloudy_night_between_fits_that_agree_borrows_their_lens():
    compass = geometry([fit(), None, None, fit(north_deg=34.3)], 2).compass
    assert (compass.lens, compass.source) == (LENS, "nearby nights")
    assert compass.error_deg == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("fits", [[fit(), None, fit(north_deg=40)], [fit(), None], [None, fit()]])
def test_otherwise_it_has_no_compass_but_its_cloud_is_measured(fits):
    found = geometry(fits, fits.index(None))
    assert found.compass is None
    assert found.calibration.clear


def test_a_camera_that_has_long_shown_no_star_is_no_longer_judged_by_them():
    fits = [fit(), *[None] * (history.REACH_NIGHTS + 1)]
    assert geometry(fits, len(fits) - 2).calibration
    assert geometry(fits, len(fits) - 1).calibration is None


def test_a_turn_is_dated():
    fits = [fit(), fit(north_deg=34.2), fit(north_deg=20), fit(north_deg=20)]
    days = [date(2024, 1, day) for day in (1, 2, 9, 10)]
    [turn] = history.turns(list(zip(days, fits, strict=True)), PLACE_DEG)
    assert (turn.last_before.day, turn.first_after.day, round(turn.north_change_deg)) == (2, 9, -14)
    assert [history.turned_before(fits, i, PLACE_DEG) for i in range(4)] == [0, 0, 1, 0]


def test_near_the_pole_an_hour_shows_against_other_nights_and_is_no_turn():
    early = fit(clock.retimed(LENS, PLACE_DEG[0], -3600))
    assert clock.clock_offset_min(early.lens, 0.1, PLACE_DEG) == 0
    assert [geometry([fit(), early], place).clock_offset_min for place in (0, 1)] == [0, 60]
    assert geometry([fit(), early], 1).lens.difference_deg(LENS) < 1e-3
    assert not history.turned_before([fit(), early], 1, PLACE_DEG)


def test_at_the_pole_an_hour_cannot_be_told_from_a_turn_and_is_reported_as_one():
    fits, pole_deg = [fit(), fit(clock.retimed(LENS, -90, -3600))], (-90, 0)
    assert [history.calibration_at(fits, i, pole_deg).clock_offset_min for i in (0, 1)] == [0, 0]
    assert history.turned_before(fits, 1, pole_deg)


def test_indias_half_hour_is_found():
    on_local_time = clock.retimed(LENS, 17, 330 * 60)
    assert clock.clock_offset_min(on_local_time, 0.1, (17, 74)) == -330


def test_an_upheld_clock_makes_the_offset_a_tilt():
    assert geometry([fit(offset_min=120)], 0).clock_offset_min == 120
    upheld = geometry([fit(offset_min=120)], 0, dismissed_offsets_min=[120])
    assert (upheld.clock_offset_min, round(upheld.lens.tilt_deg)) == (0, 6)


def test_a_set_up_outranks_the_stars_and_may_be_contradicted():
    level = Lens(LENS.disc, 85, 34, True)
    for north_deg, contradicted in ((34.5, False), (60, True)):
        found = geometry([fit(level)], 0, north_deg=north_deg, mirrored=True, half_angle_deg=85)
        assert (found.lens.north_deg, found.compass.contradicted) == (north_deg, contradicted)


def test_the_horizon_cut_follows_a_tilted_lens():
    found = geometry([fit(tilt_east_deg=4, stretch_x=0, stretch_diagonal=0)], 0, horizon_cut_deg=30)
    rim = complex(found.sky.x_px, found.sky.y_px) + found.sky.radius_px * 1j ** np.arange(4)
    zenith_deg = np.degrees(found.lens.directions(rim.real, rim.imag)[0])
    assert zenith_deg == pytest.approx(60, abs=0.3)
