"""The magnetic meridian, from a night's geometry to the network's third channel."""

from dataclasses import replace

import numpy as np
import pytest

from classifier.bubbles.preparation import prepare
from classifier.pipeline.geometry import Compass, Geometry, Source
from classifier.simulation.camera import SimulatedCamera
from classifier.sky.disc import AlignedDisc, round_mask
from classifier.sky.lens import layer_position_km
from classifier.sky.magnetic import declination_deg
from tests.support.files import LENS

CARIRI = (-7.4, -36.5)


def test_the_declination_is_igrfs():
    assert declination_deg(CARIRI, 2016) == pytest.approx(-21, abs=1)
    assert declination_deg(CARIRI, 2090) == declination_deg(CARIRI, 2029)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("north_deg", [0, 70, 270])
def test_bands_along_the_field_are_told_from_bands_across_it(north_deg, mirrored):
    lens = replace(LENS, north_deg=north_deg, mirrored=mirrored)
    meridian_deg = Geometry(lens.disc, compass=Compass(lens, Source.STARS, 0.1)).meridian_deg(
        CARIRI, 2016
    )
    camera = SimulatedCamera(np.random.default_rng(0), 128, lens)
    magnetic_km = layer_position_km(camera.zenith_rad, camera.azimuth_rad + np.radians(21), 250)

    def alignment(across_km, disc):
        pixels = (1 + 0.2 * np.sin(across_km / 40)) * lens.disc.mask(128, 128)
        return np.median(prepare(pixels, disc)[2][round_mask(112)])

    aligned = AlignedDisc(64, 64, 61, meridian_deg)
    assert alignment(magnetic_km.real, aligned) > 0.85
    assert alignment(magnetic_km.imag, aligned) < 0.2
    assert alignment(magnetic_km.real, lens.disc) == 0.5


def test_a_set_up_that_the_stars_contradict_gives_no_meridian():
    assert (
        Geometry(LENS.disc, compass=Compass(LENS, Source.SETUP, 90)).meridian_deg(CARIRI, 2016)
        is None
    )
    assert Geometry(LENS.disc).meridian_deg(CARIRI, 2016) is None
