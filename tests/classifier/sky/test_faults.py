"""Frames that are not sky."""

import imagecodecs
import numpy as np
import pytest

from classifier.pipeline.survey import sample_of
from classifier.readers import read_frames
from classifier.sky.contrast import to_grey
from classifier.sky.disc_finding import find_disc
from classifier.sky.quality import examine, night_faults
from tests.support.files import jpeg, sky

RNG = np.random.default_rng(0)


def faults(frames):
    disc = find_disc(sample_of(frames))
    return night_faults([examine(to_grey(pixels), disc) for pixels in frames])


def below(row, value):
    return np.where(np.arange(128)[:, None] >= row, value, sky("event"))


def with_a_clock(pixels, minute):
    stamped = pixels.copy()
    stamped[2:8, 2 : 20 + minute : 2] = np.iinfo(pixels.dtype).max
    return stamped


def dark_jpeg():
    noise = RNG.normal(6, 2, (128, 128, 3)).clip(0).astype(np.uint8)
    return imagecodecs.jpeg8_decode(jpeg(with_a_clock(noise, 0)))


DAMAGED = {
    "a black JPEG with a clock": (dark_jpeg, "noise"),
    "random lower rows": (lambda: below(50, RNG.integers(65536, size=(128, 128))), "random"),
    "swapped bytes": (lambda: below(90, sky("event").byteswap()), "random"),
    "cut off, and filled with black": (lambda: below(80, 0), "torn"),
    "cut off, and filled with grey": (lambda: below(80, np.median(sky())), "torn"),
    "torn": (lambda: below(70, np.roll(sky("event"), 30, axis=1)), "torn shifted"),
    "shifted sideways": (lambda: np.roll(sky("event"), 25, axis=1), "shifted"),
    "shifted down": (lambda: np.roll(sky("event"), 30, axis=0), "torn shifted"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_frame_is_named_and_its_neighbours_are_not(name):
    damaged, kinds = DAMAGED[name]
    before, found, *after = faults([sky(), damaged(), sky("event"), sky("cloudy"), sky() + 1])
    assert found in kinds.split()
    assert not any([before, *after])


def test_a_frozen_camera_keeps_its_first_frame_even_if_its_clock_runs():
    frames = [with_a_clock(sky(), minute) for minute in (0, 2, 4)]
    assert faults([*frames, sky() + 1]) == ["", "frozen", "frozen", ""]


def test_the_fine_rays_of_an_aurora_are_not_random_values():
    rows, columns = np.indices((128, 128))
    curtain = np.exp(-(((rows - 64) / 12) ** 2)) * RNG.uniform(0, 200, 128)
    pixels = (15 + curtain) * (np.hypot(rows - 64, columns - 64) < 60)
    assert faults([pixels.astype(np.uint8)]) == [""]


def test_a_caption_box_is_no_tear_even_if_it_shows_in_only_some_frames():
    boxed = sky().copy()
    boxed[95:, :75] = 0
    assert not any(faults([sky() + 1, boxed, sky() + 2, sky() + 3]))


def test_a_bar_across_every_frame_is_no_tear():
    assert not any(faults([below(105, 0) + step for step in range(4)]))


@pytest.mark.parametrize(
    "pattern",
    [
        *("airglow/BJL*/*", "airglow/STR*/*", "airglow/CP-2022*/*", "sky/lowell/*.png"),
        *("sky/mango-raw/*-low-*", "sky/mango-raw/*-cfs-*", "sky/kitt-peak/[78]-*"),
        *("aurora/ny-alesund/*_2017*", "aurora/poker*/*", "aurora/longy*/*0.jpg"),
        *("aurora/themis*/*", "aurora/dasc-2023*/*0314*", "formats/trex-blue/*", "formats/*.gz"),
    ],
)
def test_no_real_frame_is_corrupt(reference, pattern):
    by_size = {}
    for path in sorted(reference.glob(pattern)):
        with path.open("rb") as stream:
            for frame in read_frames(path.name, stream):
                by_size.setdefault(frame.pixels.shape, []).append(frame.pixels)
    assert by_size
    assert not any(fault for frames in by_size.values() for fault in faults(frames))
