from datetime import datetime

import pytest

from classifier.readers.names import filter_name, folder_kind, parse_name


@pytest.mark.parametrize(
    ("name", "camera", "time"),
    [
        ("O6_CA_20160211_232747.tif", "Embrace CA 630.0", "2016-02-11T23:27:47Z"),
        ("a/oh_bjl_20160211_232747 (1).TIF", "Embrace BJL OH", "2016-02-11T23:27:47Z"),
        ("20140310_0600_gill_themis19_full.pgm.gz", "THEMIS GILL white", "2014-03-10T06:00Z"),
        ("20180403_0612_luck_rego-652_6300.pgm", "REGO LUCK 630.0", "2018-04-03T06:12Z"),
        (
            "20211030_060500_149606_gill_rgb-04_320ms_burst.png",
            "TREx GILL colour",
            "2021-10-30T06:05:00.149606Z",
        ),
        (
            "20090209_060001_gill_nascam-iccd02_5577_001000ms.png",
            "NASCAM GILL 557.7",
            "2009-02-09T06:00:01Z",
        ),
        ("mango-mto-redline-20240701-071600.png", "MANGO MTO 630.0", "2024-07-01T07:16Z"),
        ("nya6_20141019_175300_5577_cal.png", "Oslo NYA 557.7", "2014-10-19T17:53Z"),
        ("C62_120124110836_0030.TIF", "OMTI", "2012-01-24T11:08:36Z"),
        ("LYR-Sony-020120_012338-ql.jpg", "KHO LYR colour", "2020-01-02T01:23:38Z"),
        ("LYR-Sony-20171126_090010.jpg", "KHO LYR colour", "2017-11-26T09:00:10Z"),
        # Nothing says that these clocks run on UT.
        ("LYR_20131204_184944.jpg", "", "2013-12-04T18:49:44"),
        ("image-20240605010404.png", "", "2024-06-05T01:04:04"),
        ("PF_image2017-12-01 03:08:54.991417.jpg", "", "2017-12-01T03:08:54.991417"),
        ("sky_20240605_010404_UTC+2.png", "", "2024-06-05T01:04:04"),
        ("ASI_20240101_010000123.png", "", "2024-01-01T01:00:00.123"),
        ("sky_2024-06-05T01:04:04+02:00.png", "", "2024-06-04T23:04:04Z"),
        ("sky_20240605-010404-0001.png", "", "2024-06-05T01:04:04"),
        ("sky_630nm_2024-06-05T01-04-04Z.png", "630.0", "2024-06-05T01:04:04Z"),
    ],
)
def test_camera_and_time(name, camera, time):
    facts = parse_name(name)
    assert f"{facts.origin.network} {facts.origin.station} {facts.origin.filter}".strip() == camera
    assert facts.time == datetime.fromisoformat(time)


@pytest.mark.parametrize("name", ["00001.png", "sky_01-02-2024_010404.png", "20240605.png"])
def test_no_time_is_guessed(name):
    assert parse_name(name).time is None


@pytest.mark.parametrize(
    "name", ["O6_CA_20161311_232747.tif", "20141301_0600_gill_themis19_full.pgm"]
)
def test_an_impossible_date_is_not_bent_into_a_possible_one(name):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_name(name)


def test_darks():
    assert parse_name("O6-DARK_CA_20160211_232747.tif").dark
    assert parse_name("20180403_0600_gill_rego-652_6300_dark.pgm.gz").dark
    assert parse_name("night/Darks/O6_CA_20160211_232747.tif").dark
    assert not parse_name("dark-site/dark-sky_20160211_232747.tif").dark


def test_plain_names_tell_cameras_apart_but_not_counters_or_copies():
    def camera(name):
        return parse_name(name).origin

    first = camera("ccd1_20260410_132648_0001_30s.jpg")
    assert first == camera("CCD1_20260411_010000_0002_0.5s - Copy.JPEG")
    assert first != camera("ccd2_20260410_132648_0001_30s.jpg")
    assert camera("x_20260410_132648_630.png") != camera("x_20260410_132648_558.png")
    assert camera("x_5725_20260410_132648.png") != camera("x_8650_20260410_132648.png")
    assert camera("cam101_20260410_132648.png") != camera("cam102_20260410_132648.png")
    assert folder_kind("east/2026-04-10/a.png") == folder_kind("east/2026-04-11/a.png")
    assert folder_kind("east/2026-04-10/a.png") != folder_kind("west/2026-04-10/a.png")


@pytest.mark.parametrize("spelling", ["630", "0630", "6300", "630.0 nm", "630,0", "6300 Å", "o6"])
def test_one_spelling_for_a_filter(spelling):
    assert filter_name(spelling) == "630.0"
