"""`inspect` and `classify` date frames as an upload would, and never ignore an option unsaid."""

import pytest

from tests.support.files import fits, png, sky, write_folder, zipped
from tests.support.processes import Nightglow, rows


@pytest.mark.parametrize("command", [["inspect"], ["classify", "--task", "bubbles"]])
def test_counters_give_no_time_in_a_folder_or_an_archive(tmp_path, command):
    counted = {f"IMG_20240605_000{n}.png": png(sky()) for n in (1, 2, 3)}
    clocked = {f"sky_{t}.png": png(sky()) for t in ("20240605_2359", "20240606_0000")}
    write_folder(tmp_path / "night", counted | {"more.zip": zipped(clocked)})
    result = Nightglow(tmp_path).run(*command, "night", "--clock-zone", "UTC")
    times = [row["time_utc"][11:16] for row in rows(result.stdout)]
    assert times == ["", "", "", "23:59", "00:00"]
    assert "may count files" in result.stderr


@pytest.mark.parametrize(
    ("header", "options", "time", "note"),
    [
        ({}, [], "23:00", ""),
        ({}, ["--clock-zone", "Europe/Helsinki"], "21:00", ""),
        ({"INSTRUME": "libcamera"}, [], "", "Give --clock-zone"),
        ({"TIMESYS": "UTC"}, ["--clock-zone", "Europe/Helsinki"], "23:00", "--clock-zone was not"),
        ({}, ["--date-order", "dmy"], "23:00", "--date-order was not used"),
    ],
)
def test_an_option_is_used_or_said_to_be_unused(tmp_path, header, options, time, note):
    (tmp_path / "a.fits").write_bytes(fits(sky(), DATE_OBS="2024-03-09T23:00:00", **header))
    result = Nightglow(tmp_path).run("inspect", "a.fits", *options)
    assert rows(result.stdout)[0]["time_utc"][11:16] == time
    assert note in result.stderr if note else not result.stderr
