import bz2
import gzip
import io
import lzma
import struct
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from classifier.readers import FORMATS, UnreadableFileError, read_frames
from classifier.readers.archives import Allowance, is_archive, members
from tests.support.files import (
    fits,
    gif,
    hdf5,
    jpeg,
    pgm,
    png,
    tarred,
    themis_cdf,
    tiff,
    trex,
    zipped,
)

RNG = np.random.default_rng(0)
GREY = RNG.integers(0, 65536, (60, 80), dtype=np.uint16)
COLOUR = RNG.integers(0, 65536, (60, 80, 3), dtype=np.uint16)
BYTES = (GREY >> 8).astype(np.uint8)
START = datetime(2014, 3, 10, 6, 0, 0, 63119, tzinfo=UTC)

HOLED = np.where(GREY < 999, np.nan, GREY / 7).astype(np.float32)
TIMES = [START + timedelta(seconds=3 * i) for i in range(7)]
SERIES = [np.roll(GREY, i) for i in range(7)]

LOSSLESS = {
    "tiff": (tiff(GREY), GREY),
    "tiff lzw": (tiff(GREY, compression="lzw", predictor=True), GREY),
    "tiff big-endian": (tiff(GREY, byteorder=">"), GREY),
    "tiff float": (tiff(GREY / np.float32(7)), GREY / np.float32(7)),
    "tiff colour": (tiff(COLOUR, photometric="rgb"), COLOUR),
    "tiff planes": (
        tiff(COLOUR.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
        COLOUR,
    ),
    "tiff white is zero": (tiff(~GREY, photometric="miniswhite"), GREY),
    "png": (png(GREY), GREY),
    "png 8 bits": (png(BYTES), BYTES),
    "png colour": (png(COLOUR), COLOUR),
    "png grey and alpha": (png(np.dstack([GREY, ~GREY])), GREY),
    "png colour and alpha": (png(np.dstack([COLOUR, GREY])), COLOUR),
    "pgm": (pgm(GREY), GREY),
    "pgm 14 bits": (pgm(GREY >> 2, max_count=16383), GREY >> 2),
    "pgm 8 bits": (pgm(BYTES, max_count=255), BYTES),
    "fits with BZERO": (fits(GREY), GREY),
    "fits signed": (fits(GREY.view(np.int16)), GREY.view(np.int16)),
    "fits float with NaN": (fits(HOLED), HOLED),
    "fits colour": (fits(COLOUR.transpose(2, 0, 1)), COLOUR),
    "hdf5 of one frame": (trex(COLOUR, [START]), COLOUR),
    "hdf5 with time last": (trex(COLOUR[..., None], [START]), COLOUR),
    "hdf5 from MANGO": (hdf5({"image": GREY}), GREY),
    "cdf": (themis_cdf([GREY], [START]), GREY),
    "cdf from 2024": (themis_cdf([GREY], [START], time_last=True), GREY),
}
FILES = {name: data for name, (data, _) in LOSSLESS.items()} | {
    "jpeg": jpeg(BYTES),
    "gif": gif([BYTES]),
}


def read(data, name="frame"):
    stream = io.BytesIO(data)
    if not is_archive(name, stream):
        return list(read_frames(name, stream))
    return [f for m in members(name, stream, Allowance()) for f in read_frames(m.name, m.stream)]


WRAPPERS = {
    "bare": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": partial(lzma.compress, preset=0),
    "zip": lambda data: zipped({"a": data}),
    "tar": lambda data: tarred({"a": data}),
    "all": lambda data: zipped({"b": bz2.compress(tarred({"a": gzip.compress(data)}))}),
}


def test_the_contract_covers_every_reader():
    for reader in FORMATS:
        assert any(data.startswith(reader.SIGNATURES) for data in FILES.values())


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
@pytest.mark.parametrize("kind", LOSSLESS)
def test_stored_counts_come_back_exactly(kind, wrap):
    data, expected = LOSSLESS[kind]
    [frame] = read(wrap(data))
    np.testing.assert_array_equal(frame.pixels, expected, strict=True)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.8])
@pytest.mark.parametrize("kind", FILES)
def test_a_cut_off_file_is_never_taken_for_whole(kind, share):
    with pytest.raises(UnreadableFileError, match="cut off"):
        read(FILES[kind][: int(len(FILES[kind]) * share)])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"capture started", "not a picture"),
        (png(GREY[:32, :32]), "too small"),
        (png(GREY)[:16] + struct.pack(">II", 20000, 20000), "100 megapixels"),
        (b"P5 20000 20000 255 ", "100 megapixels"),
        (b"P5 wide high 255 ", "header is damaged"),
        (themis_cdf([GREY[:32, :32]], [START], kind="ast"), "bring the thg_l1_asf_ file"),
        (hdf5({"ImageData": GREY}), "no longer fisheye"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_gives_its_reason(data, reason):
    with pytest.raises(UnreadableFileError, match=reason):
        read(data)


def test_a_cut_minute_yields_its_whole_frames():
    minute = gzip.compress(b"".join(pgm(np.roll(GREY, i), START) for i in range(10)), 0)
    frames = read_frames("minute.pgm.gz", io.BytesIO(minute[: int(len(minute) * 0.45)]))
    assert [next(frames).index for _ in range(4)] == [0, 1, 2, 3]
    with pytest.raises(UnreadableFileError, match="4 whole frames"):
        next(frames)


@settings(derandomize=True, database=None, max_examples=40, deadline=None)
@given(
    st.lists(
        st.sampled_from([b'#"Image request start" 1', b"P5\n", b"\n ", b"#"])
        | st.binary(min_size=1, max_size=9),
        min_size=1,
        max_size=4,
    )
)
def test_pgm_pixels_may_look_like_a_header(patterns):
    images = [np.frombuffer((text * 9600)[:9600], ">u2").reshape(60, 80) for text in patterns]
    times = [START + timedelta(seconds=3 * i) for i in range(len(images))]
    frames = read(b"".join(map(pgm, images, times)))
    assert [frame.time for frame in frames] == times
    np.testing.assert_array_equal([frame.pixels for frame in frames], images)


def test_the_first_header_describes_every_frame_and_outranks_the_name():
    site = {"Site unique ID": "rank", "Geodetic latitude": 62.8, "Geodetic Longitude": 267.9}
    frames = read(
        pgm(GREY, START, comments=site) + pgm(GREY, START), "20200101_0000_gill_themis19_full.pgm"
    )
    origin = frames[1].origin
    assert (origin.station, origin.latitude_deg, origin.longitude_deg) == ("RANK", 62.8, -92.1)
    assert (origin.network, frames[0].time) == ("THEMIS", START)


def test_a_name_dates_only_the_first_page():
    frames = read(tiff(np.stack([GREY, GREY])), "O6_CA_20160211_232747.tif")
    assert [frame.time for frame in frames] == [datetime(2016, 2, 11, 23, 27, 47, tzinfo=UTC), None]


@pytest.mark.parametrize(
    ("stamp", "offset", "expected"),
    [
        ("2024:06:05 01:04:04", "", datetime(2024, 6, 5, 1, 4, 4)),
        ("2024:06:05 01:04:04", "+02:00", datetime(2024, 6, 4, 23, 4, 4, tzinfo=UTC)),
        ("0000:00:00 00:00:00", "", None),
    ],
)
def test_exif_time(stamp, offset, expected):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {
        ExifTags.Base.DateTimeOriginal: stamp,
        ExifTags.Base.OffsetTimeOriginal: offset,
    }
    assert read(jpeg(BYTES, exif=exif), "IMG_0042.JPG")[0].time == expected


@pytest.mark.parametrize(
    "data",
    [
        b"".join(map(pgm, SERIES, TIMES)),
        trex(np.stack(SERIES, -1), TIMES),
        themis_cdf(SERIES, TIMES),
        themis_cdf(SERIES, TIMES, time_last=True),
    ],
    ids=["pgm", "hdf5", "cdf", "cdf from 2024"],
)
@pytest.mark.parametrize("first", [0, 5])
def test_an_unusual_count_of_oblong_frames_from_any_place(data, first):
    frames = list(read_frames("minute", io.BytesIO(data), first))
    assert [(frame.index, frame.time) for frame in frames] == list(enumerate(TIMES))[first:]
    np.testing.assert_array_equal([frame.pixels for frame in frames], SERIES[first:])


def test_saturation_in_a_cdf_is_not_taken_for_missing():
    [frame] = read(themis_cdf([np.full_like(GREY, 65535)], [START]))
    assert frame.pixels.min() == 65535


@pytest.mark.parametrize(
    "header",
    [
        {"DATE_OBS": "2018-08-06T05:17:04.5"},
        {"DATE_OBS": "2018-08-06T05:17:04.5Z"},
        {"DATE_OBS": "2018-08-06", "TIME_OBS": "05:17:04.5"},
        {"DATE_OBS": "2018-08-06", "UT": "5:17:04.5", "DATE": "2020-01-01T00:00:00"},
        {"OBSDATE": "2018-08-06", "OBSSTART": "05:17:04.500"},
    ],
)
def test_fits_time(header):
    assert read(fits(GREY, **header))[0].time == datetime(2018, 8, 6, 5, 17, 4, 500_000, UTC)


def test_a_fits_date_without_a_clock_is_not_taken_for_midnight():
    assert read(fits(GREY, DATE_OBS="2018-08-06"))[0].time is None


def test_mango_takes_its_time_from_the_dataset():
    data = hdf5({"image": GREY}, {"image": {"start_time": START.timestamp()}})
    [frame] = read(data, "MANGO-MTO-REDLINE-20240701-071600.HDF5")
    assert (frame.time, frame.origin.station, frame.origin.filter) == (START, "MTO", "630.0")
