"""The ways in which FITS and CDF files arrange their pixels and state their place and time."""

import io
import tracemalloc
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from classifier.readers import read_frames
from tests.classifier.readers.test_formats import GREY, SERIES, START, TIMES, read
from tests.support.files import fits, themis_cdf


@pytest.mark.parametrize(
    "header",
    [
        {"OBSGEO_B": 65.1, "OBSGEO_L": 212.5},
        {"OBSGEO_X": -2271154.0, "OBSGEO_Y": -1446885.0, "OBSGEO_Z": 5762412.0},
        {"SITELAT": "65 06", "SITELONG": "-147 30"},
        {"SITELAT": "+65:06:00.0", "SITELONG": "147:30:00 W"},
        {"LATITUDE": "N 65d06m", "LONGITUD": "-147,5"},
    ],
)
def test_a_fits_place(header):
    [frame] = read(fits(GREY, **header))
    assert frame.origin.place_deg == pytest.approx((65.1, -147.5), abs=0.005)


@pytest.mark.parametrize(
    ("header", "year"),
    [
        ({"JD": 2460379.75}, 2024),
        ({"DATE_OBS": "2024-03-10", "MJD": 60379.25}, 2024),
        ({"DATE_OBS": "2024-03-10T06:00:00", "JD": 2460379.5}, 2024),
        ({"DATE_OBS": "10/03/98", "TIME_OBS": "06:00:00"}, 1998),
        ({"DATE_OBS": "10/03/24", "TIME_OBS": "06:00:00"}, None),
        ({"MJD": 60379}, None),
    ],
)
def test_a_fits_time(header, year):
    [frame] = read(fits(GREY, **header))
    assert frame.time == (year and datetime(year, 3, 10, 6, tzinfo=UTC))


@pytest.mark.parametrize("header", [{"JD": 2460379.5}, {"MJD": 60379.0}, {"MJD": 0.0}])
def test_a_bare_day_in_a_header_does_not_hide_the_time_in_the_name(header):
    [frame] = read_frames("sky_20240310_060000Z.fits", io.BytesIO(fits(GREY, **header)))
    assert frame.time == datetime(2024, 3, 10, 6, tzinfo=UTC)


THREE = np.stack(SERIES[:3])
RGB = np.moveaxis(THREE, 0, -1)


@pytest.mark.parametrize(
    ("stored", "header", "expected"),
    [
        (GREY[None, None], {}, [GREY]),
        (THREE, {"CTYPE3": "TIME"}, THREE),
        (THREE[None], {"CTYPE3": "UTC"}, THREE),
        (THREE[:2, None], {}, THREE[:2]),
        (THREE[None], {}, [RGB]),
        (RGB, {}, [RGB]),
        (np.stack([THREE, ~THREE]), {}, [RGB, ~RGB]),
        (np.stack([THREE, ~THREE, THREE]), {}, [RGB, ~RGB, RGB]),
    ],
)
def test_fits_axes(stored, header, expected):
    np.testing.assert_array_equal([f.pixels for f in read(fits(stored, **header))], expected)


@pytest.mark.parametrize(
    ("header", "colour"),
    [
        ({"BAYERPAT": "RGGB"}, [65000, 400, 100]),
        ({"BAYERPAT": "BGGR"}, [100, 400, 65000]),
        ({"BAYERPAT": "GRBG", "XBAYROFF": 1}, [65000, 400, 100]),
        ({"BAYERPAT": "GBRG", "ROWORDER": "BOTTOM-UP"}, [65000, 400, 100]),
        ({"BAYERPAT": "VALID", "COLORTYP": "RGGB"}, [65000, 400, 100]),
        ({"BAYERPAT": "CYGM"}, 16475),
    ],
)
def test_an_even_sky_behind_a_bayer_mosaic_is_even(header, colour):
    [frame] = read(fits(np.tile(np.uint16([[65000, 400], [400, 100]]), (30, 40)), **header))
    np.testing.assert_array_equal(frame.pixels, np.full((60, 80, *np.shape(colour)), colour))


@pytest.mark.parametrize(
    "options", [{}, {"compress": 6}, {"Compressed": 6}, {"Encoding": "network_encoding"}]
)
@pytest.mark.parametrize("first", [0, 4])
def test_a_cdf_from_2024_in_each_way_of_storing_it(options, first):
    data = themis_cdf(SERIES, TIMES, time_last=True, **options)
    frames = list(read_frames("a", io.BytesIO(data), first))
    np.testing.assert_array_equal([frame.pixels for frame in frames], SERIES[first:])
    assert [frame.time for frame in frames] == TIMES[first:]


def test_a_column_major_cdf_from_2024_is_read_as_cdflib_reads_it(tmp_path):
    import cdflib

    path = tmp_path / "a.cdf"
    path.write_bytes(themis_cdf(SERIES, TIMES, time_last=True, Majority="column_major"))
    theirs = np.moveaxis(cdflib.CDF(path).varget("thg_asf_gill").reshape(60, 80, 7), -1, 0)
    with path.open("rb") as stream:
        ours = [frame.pixels for frame in read_frames("a", stream, 2)]
    np.testing.assert_array_equal(ours, np.rot90(theirs, 2, (1, 2))[2:])


def test_one_frame_of_a_cdf_from_2024_does_not_load_the_others():
    times = [START + timedelta(seconds=3 * i) for i in range(2100)]
    stream = io.BytesIO(themis_cdf(SERIES * 300, times, time_last=True))
    tracemalloc.start()
    try:
        frame = next(read_frames("a", stream, 2000))
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    np.testing.assert_array_equal(frame.pixels, SERIES[2000 % 7])
    assert peak_bytes < len(stream.getvalue()) / 4
