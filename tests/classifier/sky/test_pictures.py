import numpy as np
import pytest

from classifier.readers import read_frames
from classifier.sky import display
from classifier.sky.contrast import to_grey
from classifier.sky.disc import Disc
from classifier.sky.disc_finding import find_disc
from classifier.sky.quality import examine, night_faults
from tests.support.files import LENS, sky

RNG = np.random.default_rng(0)
BROKEN = {
    "constant": np.full((128, 128), 700, np.uint16),
    "saturated": np.where(LENS.disc.mask(128, 128), 65535, sky()),
    "noise": RNG.normal(1000, 30, (128, 128)).astype(np.uint16),
    "not a number": np.full((128, 128), np.nan, np.float32),
}


@pytest.mark.parametrize("label", ["event", "empty", "cloudy"])
def test_a_small_disc_is_found_off_centre_beside_a_caption(label):
    picture = np.full((190, 300), sky(label).min())
    picture[40:168, 150:278] = sky(label)
    picture[176:, :] = 65535
    assert Disc(214, 104, 61).mismatch(find_disc([picture])) < 0.05


def test_a_disc_may_be_cut_by_the_sensor():
    assert Disc(64, 50, 61).mismatch(find_disc([sky()[14:-14]])) < 0.05


def test_a_wide_sensor_may_cut_off_most_of_the_rim():
    assert Disc(62, 35, 61).mismatch(find_disc([sky("event")[29:-29, 2:-2]])) < 0.05


def test_hot_pixels_do_not_move_the_disc(reference):
    discs = []
    for day in ("20220323", "20230622", "20230916", "20231217", "20241003"):
        [path] = reference.glob(f"sky/mango-raw/mango-cfs-redline-{day}*")
        with path.open("rb") as stream:
            discs.append(find_disc(frame.pixels for frame in read_frames(path.name, stream)))
    assert max(disc.mismatch(discs[0]) for disc in discs) < 0.03


@pytest.mark.parametrize("kind", BROKEN)
def test_broken_frames_are_corrupt_and_still_have_pictures(kind):
    pixels = BROKEN[kind]
    disc = find_disc([pixels])
    assert night_faults([examine(to_grey(pixels), disc)]) != [""]
    pictures = (
        display.raw_picture(pixels),
        display.equalized_picture(pixels, disc),
        display.cover_picture(pixels, disc),
    )
    assert all(display.as_jpeg(picture).startswith(b"\xff\xd8") for picture in pictures)


def test_a_deep_dim_frame_is_neither_white_nor_black():
    dim = sky() // 16 + 3000
    assert 60 < display.raw_picture(dim)[40:90, 40:90].mean() < 250
    inside = display.equalized_picture(dim, LENS.disc)[LENS.disc.inner(0.97).mask(128, 128)]
    np.testing.assert_allclose(np.percentile(inside, [25, 50, 75]), [64, 128, 191], atol=8)
