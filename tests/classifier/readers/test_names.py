from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
        ("PKR_DASC_0630_20151007_082359.586.FIT", "DASC PKR 630.0", "2015-10-07T08:23:59.586Z"),
        ("20210205_0600_gill_rgb-04_full.h5", "TREx GILL colour", "2021-02-05T06:00Z"),
        ("20250101_0600_atha_smile-31_rgb-full.h5", "SMILE ATHA colour", "2025-01-01T06:00Z"),
        ("20220307_0600_gill_blue-814_full.pgm.bz2", "TREx GILL 427.8", "2022-03-07T06:00Z"),
        ("asi_20240310_0630_010404.png", "630.0", "2024-03-10T01:04:04"),
        ("asi_20240605_1500ms_010404.png", "", "2024-06-05T01:04:04"),
        ("2024/0630/asi_20240630_0104.png", "", "2024-06-30T01:04"),
        ("ccd1_20260410_132648.jpg", "", "2026-04-10T13:26:48"),
        ("C62_120124110836_0030.TIF", "OMTI", "2012-01-24T11:08:36Z"),
        ("LYR-Sony-020120_012338-ql.jpg", "KHO LYR colour", "2020-01-02T01:23:38Z"),
        ("LYR-Sony-20171126_090010.jpg", "KHO LYR colour", "2017-11-26T09:00:10Z"),
        # Nothing says that these clocks run on UT.
        ("LYR_20131204_184944.jpg", "", "2013-12-04T18:49:44"),
        ("image-20240605010404.png", "", "2024-06-05T01:04:04"),
        ("PF_image2017-12-01 03:08:54.991417.jpg", "", "2017-12-01T03:08:54.991417"),
        ("sky_20240605_010404_UTC+2.png", "", "2024-06-05T01:04:04+02:00"),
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


@pytest.mark.parametrize(
    ("clock", "time"),
    [
        *(
            (clock, "13:04:04")
            for clock in (
                *("1.04.04 p.m.", "1.04.04 P.M.", "1.04.04 p. m.", "1.04.04PM", "01.04.04.pm"),
                *("at 1.04.04\u202fPM", "1.04.04\xa0p.\xa0m.", "1.04.04 p.\u202fm. (2)"),
                *("pm 1.04.04", "p.m. 1.04.04", "下午1.04.04", "오후 1.04.04", "13.04.04 pm"),
                *("13h04min04s", "13:04:4"),
            )
        ),
        ("12.04.04 a.m.", "00:04:04"),
        ("12.04.04 p.m.", "12:04:04"),
        ("1.04 p.m. UTC", "13:04Z"),
        ("13.04.04 a.m.", None),
        ("1.04.04 (p.m.)", None),
        ("1.04.04 roof pm", None),
        ("1.04.04 amber", "01:04:04"),
        ("0104_30s", "01:04"),
        ("01:04:04.1234567Z", "01:04:04.123456Z"),
        ("01:04:04,5+02", "01:04:04.5+02:00"),
        ("010404.utc", "01:04:04Z"),
        ("010404 UTC +2", "01:04:04+02:00"),
        ("010404_GMT-0500", "01:04:04-05:00"),
        ("010404 UTC\u22123", "01:04:04-03:00"),
        ("010404_UT+5.30", "01:04:04+05:30"),
        ("010404_CET", "01:04:04+01:00"),
        ("010404 (CEST)", "01:04:04+02:00"),
        # The zone of these is asked about.
        *((f"010404{zone}", "01:04:04") for zone in ("-0500", "_CST", "_UTC+5.5", "+05_30")),
        ("010404_UTC-0001", "01:04:04"),
    ],
)
def test_no_part_of_a_clock_or_a_zone_is_dropped(clock, time):
    expected = time and datetime.fromisoformat(f"2024-06-05T{time}")
    assert parse_name(f"sky 2024-06-05 {clock}.png").time == expected


def test_morning_and_afternoon_are_one_camera():
    early, late = (parse_name(f"sky 2024-06-05 1.04.04 {half}.m..png") for half in "ap")
    assert early.origin == late.origin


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
    for place in ("darks/20240310/", "Dark frames/", "darks.zip/", "darkframe_"):
        assert parse_name(f"{place}a_20160211_232747.tif").dark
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


SEEDED = settings(derandomize=True, database=None, max_examples=300, deadline=None)
TIMES = st.datetimes(datetime(1970, 1, 1), datetime(2068, 1, 1)).map(
    lambda t: t.replace(microsecond=0)
)


@SEEDED
@given(
    TIMES,
    st.sampled_from(["", "sky_", "Allsky Cam ", "night/IMG-"]),
    st.sampled_from(
        ["%Y%m%d", "%Y-%m-%d", "%Y_%m_%d", "%Y.%m.%d", "%d%b%Y", "%d %B %Y", "%b-%d-%Y"]
    ),
    st.sampled_from(
        ["_%H%M%S", "T%H:%M:%S", " %H.%M.%S", "-%H-%M-%S", "_%Hh%Mm%Ss", " %I.%M.%S %p"]
    ),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_ordinary_spellings_give_their_time_and_no_zone(time, prefix, day, clock, case):
    assert parse_name(case(f"{prefix}{time:{day}{clock}}.jpg")).time == time


@SEEDED
@given(TIMES, st.sampled_from(["dmy", "mdy"]))
def test_day_and_month_are_never_guessed(time, order):
    facts = parse_name(f"sky_{time:{'%d-%m' if order == 'dmy' else '%m-%d'}-%Y_%H%M%S}.png")
    if time.day <= 12 and time.day != time.month:
        assert (facts.time, facts.time_by_order[order]) == (None, time)
    else:
        assert facts.time == time


@SEEDED
@given(st.text("0123456789_-:.TZ+ amp", max_size=40) | st.text(max_size=20))
def test_any_other_name_gives_a_time_that_is_in_it_or_none(name):
    time = parse_name(f"x{name}.png").time
    assert time is None or f"{time:%M}" in name or not name.isascii()
