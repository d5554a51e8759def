"""From files to nights, through the real jobs."""

import gzip
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from classifier.simulation import simulated_name
from tests.support.archive import export, ingest, join_station, label, outcomes
from tests.support.files import (
    DARK_AT_CARIRI,
    embrace_night,
    fits,
    jpeg,
    pgm,
    png,
    sky,
    tarred,
    themis_cdf,
    tiff,
    zipped,
)
from webapp.archive.models import Camera, Frame, Night
from webapp.uploads import deletion

QUIET = ["empty"] * 3
GILLAM = datetime(2014, 3, 10, 6, tzinfo=UTC)


def test_one_upload_may_hold_several_nights_and_stations(alice):
    tomorrow = embrace_night(QUIET, DARK_AT_CARIRI + timedelta(1))
    ingest(alice, embrace_night(QUIET) | tomorrow | embrace_night(QUIET, prefix="O6_BJL"))
    nights = Night.objects.values_list("camera__station__code", "date", "summary__frames")
    assert sorted(nights) == [
        ("BJL", date(2024, 3, 9), 3),
        ("CA", date(2024, 3, 9), 3),
        ("CA", date(2024, 3, 10), 3),
    ]


def test_a_bad_file_is_named_and_costs_nothing_else(alice):
    expected = {
        "O6_CA_20240310_010000.tif": (b"", "problem", "empty"),
        "O6_CA_20240310_010600.tif": (tiff(sky())[:9000], "problem", "cut off"),
        "O6_CA_19000101_000000.tif": (tiff(sky()), "problem", "clock was wrong"),
        "latest.png": (png(sky()), "undated", ""),
        "O6-DARK_CA_20240310_011200.tif": (tiff(sky()), "set aside", "dark frame"),
        "OH_CA_20240310_011800.tif": (tiff(sky()), "set aside", "not classified"),
        "night/Thumbs.db": (b"\xd0\xcf", "set aside", "not a frame"),
    }
    upload = ingest(
        alice, embrace_night(QUIET) | {name: data for name, (data, *_) in expected.items()}
    )
    for name, (_, state, reason) in expected.items():
        assert outcomes(upload)[name][0] == state
        assert reason in outcomes(upload)[name][1]
    assert Night.objects.get().summary.frames == 3


def test_a_status_image_is_set_aside_even_if_it_comes_first(alice):
    ingest(alice, {"O6_CA_20240309_235400.png": png(sky()[:60, :100])})
    ingest(alice, embrace_night(QUIET))
    night = Night.objects.get()
    assert (night.summary.frames, night.width_px) == (3, 128)
    assert [(frame.width_px, frame.sky) for frame in night.odd_frames()] == [(100, "")]


def test_late_files_join_their_night_and_repeats_count_once(alice):
    files = embrace_night(["empty"] * 3 + ["event"] * 3)
    ingest(alice, dict(list(files.items())[:3]))
    assert Night.objects.get().summary.occurrence == 0
    again = ingest(alice, files)
    assert [state for _, (state, _) in sorted(outcomes(again).items())] == ["duplicate"] * 3 + [
        "added"
    ] * 3
    summary = Night.objects.get().summary
    assert (summary.frames, summary.occurrence) == (6, pytest.approx(0.5))


@pytest.mark.parametrize("order", [1, -1])
def test_the_deeper_copy_of_a_frame_counts(alice, order):
    preview = {"O6_CA_20240310_000000.png": png((sky() >> 8).astype(np.uint8))}
    for files in [preview, embrace_night(["empty"])][::order]:
        ingest(alice, files)
    assert Frame.objects.get(sky="usable").source.name.endswith(".tif")


def test_a_cut_minute_counts_its_whole_frames_until_the_rest_arrives(alice):
    name = "20140310_0600_gill_themis19_full.pgm.gz"
    site = {"Geodetic latitude": 56.3539, "Geodetic longitude": -94.6557}
    frames = [pgm(sky(), GILLAM + timedelta(seconds=3 * i), comments=site) for i in range(4)]
    minute = gzip.compress(b"".join(frames), 0)
    upload = ingest(alice, {name: minute[: len(minute) * 5 // 8]})
    assert outcomes(upload)[name][0] == "problem"
    assert Night.objects.get().summary.frames == 2
    ingest(alice, {name: minute})
    assert Night.objects.get().summary.frames == 4
    assert Camera.objects.values_list("task_name", "latitude_deg").get() == ("aurora", 56.3539)


def test_nobody_adds_to_someone_elses_night(alice, bob):
    join_station(alice)
    ingest(alice, embrace_night(QUIET))
    upload = ingest(bob, embrace_night(["event"] * 5))
    assert all("someone else" in reason for _, reason in outcomes(upload).values())
    assert not upload.nights.exists()
    assert Night.objects.get().summary.frames == 3


def test_larger_copies_count_only_once_they_cover_the_night(alice):
    small = embrace_night(["empty"] * 4)
    large = dict.fromkeys(small, tiff(sky().repeat(2, 0).repeat(2, 1)))
    for files, width_px in [(small, 128), (dict(list(large.items())[:2]), 128), (large, 256)]:
        ingest(alice, files)
        night = Night.objects.get()
        assert (night.summary.frames, night.width_px) == (4, width_px)


def test_a_larger_copy_takes_over_the_label_and_the_pin(as_alice, alice):
    small = embrace_night(["empty"])
    ingest(alice, small)
    label(as_alice, Frame.objects.all(), "cloudy")
    as_alice.post(f"/frames/{Frame.objects.get().pk}/pin", {"pinned": "yes"})
    ingest(alice, dict.fromkeys(small, tiff(sky().repeat(2, 0).repeat(2, 1))))
    frame = Frame.objects.get(width_px=256)
    assert (frame.label, frame.highlight.pinned) == ("cloudy", True)


def test_another_file_at_the_same_time_is_named(alice):
    ingest(alice, embrace_night(["empty"]))
    [(state, reason)] = outcomes(ingest(alice, embrace_night(["event"]))).values()
    assert state == "duplicate"
    assert "from O6_CA_20240310_000000.tif" in reason


def test_archives_are_unpacked_and_their_strays_named(alice):
    files = embrace_night(QUIET)
    strays = {"__MACOSX/._a.tif": b"\0\5", "capture.log": b"on", "cut.tif": b"II*\0"}
    upload = ingest(alice, {"n.zip": zipped({"in.tar.gz": gzip.compress(tarred(files))} | strays)})
    states = {name.rpartition("/")[2]: state for name, (state, _) in outcomes(upload).items()}
    assert states == dict.fromkeys(files, "added") | {
        "n.zip": "unpacked",
        "._a.tif": "set aside",
        "capture.log": "set aside",
        "cut.tif": "problem",
    }
    ingest(alice, files)
    assert Night.objects.get().summary.frames == 3


def test_a_frame_in_another_container_counts_once(alice):
    times = [GILLAM + timedelta(seconds=3 * i + 0.063119) for i in range(4)]
    ingest(
        alice, {"20140310_0600_gill_themis19_full.pgm": b"".join(pgm(sky(), t) for t in times[:3])}
    )
    rounded = [time.replace(microsecond=63_000) for time in times]
    ingest(alice, {"thg_l1_asf_gill_2014031006_v01.cdf": themis_cdf([sky()] * 4, rounded)})
    assert Night.objects.get().summary.frames == 4


def test_colour_mono_deep_and_float_frames_in_one_folder(alice):
    grey, holed = (sky() / sky().max() * 255).astype(np.uint8), sky().astype(np.float32)
    holed[::9, ::7] = np.nan
    kinds = {
        "JPG": jpeg(np.dstack([grey] * 3)),
        "png": png(grey),
        "Tif": tiff(sky()),
        "fits": fits(holed),
    }
    ingest(
        alice,
        {f"O6_CA_20240310_000{i}00.{end}": data for i, (end, data) in enumerate(kinds.items())},
    )
    assert [(row["sky"], row["label"]) for row in export("frames")] == [("usable", "empty")] * 4


def test_shuffled_files_give_the_same_night(alice):
    files = list(embrace_night(["empty"] * 3 + ["event"] * 4 + ["cloudy"]).items())
    ingest(alice, dict(files))
    in_order = export("nights"), export("frames")
    deletion.delete_night(Night.objects.get())
    for part in (files[5::-2], files[::2], files[7:]):
        ingest(alice, dict(part))
    assert (export("nights"), export("frames")) == in_order


def test_broken_frames_are_corrupt_and_leave_no_nan(alice):
    noise = np.random.default_rng(0).integers(900, 1100, (128, 128), np.uint16)
    broken = [noise, noise * 0, noise | 65535, noise * np.float32("nan")]
    ingest(alice, dict(zip(embrace_night(["empty"] * 4), map(tiff, broken), strict=True)))
    assert [row["sky"] for row in export("frames")] == ["corrupt"] * 4
    assert not {"nan", "inf"} & {
        cell for t in ("frames", "nights") for row in export(t) for cell in row.values()
    }


@pytest.mark.parametrize(
    ("latitude", "longitude", "time", "night", "state"),
    [
        (-7, -36, "2025-01-01T02:00Z", "2024-12-31", "usable"),
        (-17, 179.9, "2024-03-10T12:00Z", "2024-03-10", "usable"),
        (-17, -179.9, "2024-03-10T12:00Z", "2024-03-09", "usable"),
        (78, 16, "2023-12-12T23:00Z", "2023-12-12", "usable"),
        (78, 16, "2024-06-21T23:00Z", "2024-06-21", "twilight"),
    ],
)
def test_year_end_date_line_and_pole(as_alice, alice, latitude, longitude, time, night, state):
    place = {"latitude_deg": latitude, "longitude_deg": longitude}
    camera = {"instrument": "embrace", "filter": "630.0", "task_name": "bubbles"}
    alice.stations.create(code="FAR", **place).cameras.create(**camera, **place)
    ingest(alice, embrace_night(["event"] * 3, datetime.fromisoformat(time), "O6_FAR"))
    assert {(row["night"], row["sky"]) for row in export("frames")} == {(night, state)}
    assert as_alice.get(Night.objects.get().get_absolute_url()).status_code == 200


def test_simulated_frames_stay_out_of_real_nights(alice):
    [(state, reason)] = outcomes(ingest(alice, {simulated_name(GILLAM): png(sky())})).values()
    assert (state, reason[:9]) == ("problem", "simulated")


def test_large_previews_do_not_beat_deep_frames(alice):
    large = png((sky() >> 8).astype(np.uint8).repeat(2, 0).repeat(2, 1))
    files = embrace_night(QUIET)
    ingest(alice, files | {f"quicklook/{name}.png": large for name in files})
    assert Night.objects.get().width_px == 128
