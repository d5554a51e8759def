"""What a file's name means, given the names around it."""

import hashlib
import uuid
from datetime import datetime

import pytest

from classifier.readers.names import common_folder, common_name, parse_name
from classifier.readers.neighbours import Neighbours


def facts_of(names):
    neighbours = Neighbours(names)
    return [parse_name(neighbours.without(name)) for name in names]


def cameras_in(names):
    facts = zip(names, facts_of(names), strict=True)
    return {(common_name(own.origin.instrument), common_folder(name)) for name, own in facts}


@pytest.mark.parametrize(
    "names",
    [
        [f"frame{n}.png" for n in range(1, 121)],
        [f"2024-06-05/sky{n}.png" for n in range(1, 1300)],
        [f"frame{n}.png" for n in range(10, 200, 10)],
        [f"img{n}_20240605_2310{n}0.png" for n in (1, 2, 3)],
        [f"a{n}_20240605_23{n:02}00.png" for n in range(1, 30)],
        [f"20240605/{uuid.uuid5(uuid.NAMESPACE_DNS, str(n))}.jpg" for n in range(300)],
        [f"sky_{hashlib.sha1(bytes(n)).hexdigest()}.jpg" for n in range(300)],
        ["sky_day_20240605_150000.png", "sky_20240605_230000-Night.png", "sky_20240606_010000.png"],
        [f"{folder}/a_20240605_230000.png" for folder in ("x/day", "x/Night 2", "x - Kopie/June")],
    ],
    ids=lambda names: names[0],
)
def test_names_of_one_camera(names):
    assert len(cameras_in(names)) == 1
    if "_2024" not in names[0]:
        assert {facts.time for facts in facts_of(names)} == {None}


@pytest.mark.parametrize(
    "pattern",
    [
        *(f"{word}{{camera}}_20240605_23100{{camera}}.png" for word in ("ccd", "sky")),
        "image{camera}_20240605_231{n}00.png",
        "sky{camera}_000{n}.png",
        "cam{camera}/night/image-20240605231{n}00.jpg",
        "0123456789a{camera}_20240605_231{n}00.png",
    ],
)
def test_a_cameras_number_is_no_counter(pattern):
    assert len(cameras_in([pattern.format(camera=c, n=n) for c in "123" for n in "123"])) == 3


def test_a_station_whose_code_is_a_word_keeps_it():
    assert len(cameras_in(["RUN_20240605_230000.png", "DAG_20240605_230000.png"])) == 2


@pytest.mark.parametrize("stem", ["O6_CA_20240310_010000", "sky_20240310_010000", "frame_0001"])
@pytest.mark.parametrize(
    "copy",
    [
        *("Copy of {}", "Copy (2) of {}", "Copy of Copy of {}", "Kopie von {}", "Copia de {}"),
        *("{} - Kopie", "{} - Copy (2)", "{} copy 2", "{} (another copy)", "{} - Co\u0301pia"),
        *("{} — копия", "{} - コピー", "{} - 副本", "{}_copy"),
    ],
)
def test_a_copy_is_named_like_its_original(stem, copy):
    assert parse_name(f"{copy.format(stem)}.tif") == parse_name(f"{stem}.tif")


@pytest.mark.parametrize(
    ("name", "dark"),
    [
        *(
            (name, False)
            for name in (
                *("sky_{}_dark_subtracted", "sky_{}_no_dark", "Dark Peak {}", "dark_hollow_{}"),
                *("sky_{}_dark-corrected", "sky_{}_dark_frame_removed", "sky_minus_dark_{}"),
                *("O6_CA_{}_dark_sub", "Dark Peak/sky_{}", "sky_{}_dark_flat_corrected"),
                *("Dark Run {}", "dark_bay_{}"),
            )
        ),
        *(
            (name, True)
            for name in (
                *("dark_{}", "sky_{}_dark", "dark_ccd1_16bit_10s_{}", "Dark Frame {}"),
                *("masterdark_{}", "dark_image-{}", "dark_gain100_{}", "Dark Peak {} dark"),
                *("O6_CA_{}_dark_shutter", "dark_shutter_{}", "dark_closed_{}", "dark_redline_{}"),
                *("dark_cold_{}", "dark_green_{}"),
            )
        ),
    ],
)
def test_only_a_dark_frame_is_taken_for_one(name, dark):
    assert parse_name(f"{name.format('20240310_010000')}.tif").dark == dark


@pytest.mark.parametrize(
    ("name", "time"),
    [
        *(
            (name, "2024-06-05T23:10:00")
            for name in (
                *("2024-06-05/231000.png", "a/2024/06/05/img_23-10-00.jpg", "2024/0605/231000.png"),
                *("20240605/night/23/231000.png", "2024/June/5/23h10.png", "202406/05/231000.png"),
                *(
                    "backup 2025-01-01/20240605.zip/cam2_231000_0001.png",
                    "2024-06-05/11.10.00 pm.png",
                ),
            )
        ),
        ("2024-06-05/231000Z.png", "2024-06-05T23:10Z"),
        ("2024-06-05/sky_20240606_001000.png", "2024-06-06T00:10"),
        ("sky_1717629000.png", "2024-06-05T23:10Z"),
        ("1717629000250.jpg", "2024-06-05T23:10:00.25Z"),
        ("2020-01-01/sky-1717629000.5.jpg", "2024-06-05T23:10:00.5Z"),
        *(
            (name, None)
            for name in (
                *("231000.png", "2024-13-05/231000.png", "2024-06-05/latest.png", "2024060523.png"),
                *("2024/06/05/23/1000.png", "2024-06-05/IMG_2310.png", "2024-06-05/000001.png"),
                "1706052310.png",
            )
        ),
    ],
)
def test_dates_in_folders_and_unix_times(name, time):
    assert facts_of([name])[0].time == (time and datetime.fromisoformat(time))


@pytest.mark.parametrize(
    "names",
    [
        [f"2024-06-05/{n:06}.png" for n in range(100, 900, 10)],
        [f"2024-06-05/DSC_{n:04}.png" for n in range(1, 200)],
        [f"2024-06-05/exp_1200_{n:06}.png" for n in range(1, 200)],
        [f"2023-06-05/sky_230605_{n:04}.png" for n in range(1, 40)],
        [f"2024-06-05/22-15-00_{n}.png" for n in range(1, 40)],
        [f"2024-06-05/{n:09}.png" for n in range(1, 40)],
        [f"1717629000_{n:04}.png" for n in range(1, 9)],
    ],
    ids=lambda names: names[0],
)
def test_a_counter_in_a_dated_folder_or_after_a_sessions_start_is_no_time(names):
    assert {facts.time for facts in facts_of(names)} == {None}


def test_several_filters_or_cameras_may_share_a_time_in_a_dated_folder():
    kinds = ["4278", "5577", "5893", "6300", "7774", *(f"cam{n}" for n in range(5))]
    assert all(facts.time for facts in facts_of([f"2024-06-05/231000_{k}.png" for k in kinds]))


def test_one_unix_time_that_is_no_short_date_vouches_for_the_others():
    assert all(facts.time for facts in facts_of(["1710021600.png", "1710021660.png"]))


def test_by_products_are_told_from_frames():
    frames = [
        "20240309/image-20240309230000.jpg",
        "keograms/sky_20240309_230000.png",
        "keogram_example_movie.mp4",
        "Thumb Butte 20240309_230000.png",
    ]
    others = [
        "20240309/thumbnails/image-20240309230000.jpg",
        "20240309/image-20240309230000_thumb.jpg",
        "20240309/Keograms/20240309.png",
        "Star trails 9 March.jpg",
        "panoramas/20240309/night/panorama_ccd1_20240309_230000.jpg",
    ]
    neighbours = Neighbours(frames + others)
    assert list(filter(neighbours.by_product, frames + others)) == others
