import bz2
import csv
import gzip
import io
import struct
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from classifier.readers import UnreadableFileError, read_frames
from tests.support.files import jpeg, pgm, png, tiff

RNG = np.random.default_rng(0)
GREY = RNG.integers(0, 65536, (60, 80), dtype=np.uint16)
COLOUR = RNG.integers(0, 65536, (60, 80, 3), dtype=np.uint16)
BYTES = (GREY >> 8).astype(np.uint8)
START = datetime(2014, 3, 10, 6, 0, 0, 63119, tzinfo=UTC)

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
}
FILES = {name: data for name, (data, _) in LOSSLESS.items()} | {"jpeg": jpeg(BYTES)}


def read(data, name="frame"):
    return list(read_frames(name, io.BytesIO(data)))


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, bz2.compress])
@pytest.mark.parametrize("kind", LOSSLESS)
def test_stored_counts_come_back_exactly(kind, wrap):
    data, expected = LOSSLESS[kind]
    [frame] = read(wrap(data))
    np.testing.assert_array_equal(frame.pixels, expected, strict=True)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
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


def test_real_files_match_independent_readers(reference):
    table = csv.DictReader((reference / "formats/expected.csv").read_text().splitlines())
    supported = [row for row in table if row["file"].lower().endswith((".tif", ".png", ".pgm.gz"))]
    assert len(supported) == 9
    for row in supported:
        frames = read((reference / row["file"]).read_bytes(), row["file"])
        first = frames[0]
        time = f"{first.time:%Y-%m-%dT%H:%M:%S}" if first.time else ""
        found = [row["file"], len(frames), time, *first.pixels.shape[:2], first.pixels.max()]
        assert list(map(str, found)) == list(row.values())
