"""Against independent readers."""

import csv
import gzip
from datetime import timedelta

import h5py
import numpy as np
import pytest
from pyucalgarysrs.data.read import _rego, _themis, _trex_blue, _trex_nir, _trex_rgb

from classifier.readers import read_frames
from classifier.readers.names import parse_name
from classifier.readers.stations import known_stations
from tests.classifier.readers.test_formats import START, read
from tests.support.files import pgm, trex

pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
TIMES = [START + timedelta(seconds=3 * i) for i in range(4)]


def test_every_real_sample(reference):
    table = list(csv.DictReader((reference / "formats/expected.csv").read_text().splitlines()))
    assert len(table) == 13
    for row in table:
        frames = read((reference / row["file"]).read_bytes(), row["file"])
        first = frames[0]
        time = f"{first.time:%Y-%m-%dT%H:%M:%S}" if first.time else ""
        found = [row["file"], len(frames), time, *first.pixels.shape[:2], first.pixels.max()]
        assert list(map(str, found)) == list(row.values())


def test_dasc_filters_and_site_come_from_the_header(reference):
    paths = sorted((reference / "aurora/dasc-2015-10-07").iterdir())
    origins = [read(path.read_bytes())[0].origin for path in paths]
    assert [origin.filter for origin in origins] == ["427.8", "557.7", "557.7", "630.0"]
    assert origins[0].place_deg == pytest.approx((65.126, -147.479))


def test_raw_mango_headers_agree_with_the_names_and_the_built_in_places(reference):
    paths = sorted(reference.glob("sky/mango-raw/*.hdf5"))
    assert len(paths) > 20
    for path in paths:
        [frame], named = read(path.read_bytes()), parse_name(path.name)
        with h5py.File(path) as file:
            np.testing.assert_array_equal(frame.pixels, file["image"][()])
        assert frame.origin == named.origin.at(*frame.origin.place_deg)
        assert abs(frame.time - named.time) < timedelta(seconds=1)
        station = known_stations()[frame.origin.station]
        place_deg = station.latitude_deg, station.longitude_deg
        assert frame.origin.place_deg == pytest.approx(place_deg, abs=0.05)


@pytest.mark.parametrize(
    ("pattern", "count", "shape"),
    [("*fsmi*", 460, (600, 600, 3)), ("keo*", 247, (1320, 922, 3)), ("*.avi", 63, (512, 512, 3))],
)
def test_a_real_movie_ends_where_its_container_says(reference, pattern, count, shape):
    [path] = reference.glob(f"movies/{pattern}")
    with path.open("rb") as stream:
        [last] = read_frames(path.name, stream, count - 1)
    assert (last.pixels.shape, last.time) == (shape, None)


def test_oath_has_sixteen_bits_of_green(reference):
    [frame] = read((reference / "aurora/oath-excerpt/images/cropped_scaled/00001.png").read_bytes())
    assert frame.pixels.max((0, 1)).tolist() == [0, 65535, 0]


def test_the_real_thumbnail_cdf_is_refused(reference):
    with pytest.raises(ValueError, match="thg_l1_asf_"):
        read((reference / "formats/thg_l1_ast_gako_20110505_v01.cdf").read_bytes())


def check_against(reader, path, flipped_axes):
    """The Calgary library turns its frames for display; we keep the stored order."""
    theirs, details, problems = reader.read([str(path)], quiet=True)[:3]
    ours = read(path.read_bytes(), path.name)
    assert (problems, len(ours)) == ([], len(details))
    np.testing.assert_array_equal(
        np.stack([f.pixels for f in ours], -1), np.flip(theirs, flipped_axes)
    )
    return ours, details


@pytest.mark.parametrize(
    ("reader", "pattern"),
    [
        (_themis, "aurora/themis-*/*0600*"),
        (_trex_nir, "formats/*nir*"),
        (_trex_blue, "formats/trex-blue/*"),
        (_trex_rgb, "formats/*burst.png"),
    ],
)
def test_real_calgary_files(reference, reader, pattern):
    [path] = reference.glob(pattern)
    ours, details = check_against(reader, path, 0)
    for frame, header in zip(ours, details, strict=True):
        stamp = header.get("Image request start") or header["image_request_start_timestamp"]
        assert str(stamp).startswith(f"{frame.time:%Y-%m-%d %H:%M:%S.%f}")


def test_rego_built_from_its_layout(tmp_path):
    images = np.random.default_rng(0).integers(0, 65536, (4, 512, 512), np.uint16)
    site = {
        "Site unique ID": "gill",
        "Imager unique ID": "rego-652",
        "Image request start": "",
        "Exposure plus readout": "1 ms",  # their reader takes this for a header's last line
    }
    path = tmp_path / "20140310_0600_gill_rego-652_6300.pgm.gz"
    path.write_bytes(gzip.compress(b"".join(map(pgm, images, TIMES, [65535] * 4, [site] * 4)), 1))
    check_against(_rego, path, (0, 1))


def test_trex_rgb_built_from_its_layout(tmp_path):
    path = tmp_path / "20140310_0600_gill_rgb-04_full.h5"
    path.write_bytes(
        trex(np.random.default_rng(0).integers(0, 256, (480, 553, 3, 4), np.uint8), TIMES)
    )
    ours, _ = check_against(_trex_rgb, path, 0)
    assert [frame.time for frame in ours] == TIMES
