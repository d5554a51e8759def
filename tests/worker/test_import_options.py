"""An option of `import` is used, refused or named. It is never silently ignored."""

import pytest

from tests.support.files import embrace_night, fits, png, sky, write_folder
from tests.support.processes import Nightglow

CAMERA = ["--station", "LOC", "--latitude", "0", "--longitude", "25", "--filter", "630"]
HELSINKI = ["--clock-zone", "Europe/Helsinki"]


@pytest.fixture
def nightglow(tmp_path):
    return Nightglow(tmp_path)


def times_utc(nightglow):
    return [row["time_utc"][11:16] for row in nightglow.table("export", "frames")]


def test_indi_allskys_local_times_are_asked_about(nightglow):
    data = fits(sky(), INSTRUME="libcamera", DATE_OBS="2024-03-09T23:00:00.250000")
    write_folder(nightglow.folder, {"ccd1_20240309_230000.fit": data})
    command = ["import", "ccd1_20240309_230000.fit", *CAMERA]
    assert "--clock-zone" in nightglow.run(*command, status=1).stderr
    nightglow.run(*command, *HELSINKI)
    assert times_utc(nightglow) == ["21:00"]


def test_a_fits_time_without_a_zone_is_ut_until_a_clock_is_given(nightglow):
    files = {f"LOC_{h}.fits": fits(sky(), DATE_OBS=f"2024-03-09T{h}:00:00") for h in (22, 23)}
    write_folder(nightglow.folder, files)
    nightglow.run("import", "LOC_22.fits", *CAMERA, "--instrument", "roof")
    assert times_utc(nightglow) == ["22:00"]
    nightglow.run("import", "LOC_23.fits", *CAMERA, "--instrument", "roof", *HELSINKI)
    assert times_utc(nightglow) == ["20:00", "21:00"]


def test_a_clock_that_a_known_camera_contradicts_is_refused(nightglow):
    write_folder(nightglow.folder, {f"LOC_20240309_{h}0000.png": png(sky()) for h in (22, 23)})
    nightglow.run("import", "LOC_20240309_220000.png", *CAMERA, "--clock-zone", "UTC")
    refusal = nightglow.run("import", "LOC_20240309_230000.png", *HELSINKI, status=1).stderr
    assert "set to UTC, not Europe/Helsinki" in refusal
    assert times_utc(nightglow) == ["22:00"]


def test_options_that_the_files_outrank_are_named(nightglow):
    write_folder(nightglow.folder / "night", embrace_night(["empty"] * 2))
    unused = ["--latitude", "10", "--task", "aurora", "--cadence", "5", *HELSINKI]
    said = nightglow.run("import", "night", "--station", "ca", "--filter", "630", *unused).stderr
    named = [line.split()[0] for line in said.splitlines() if "was not used" in line]
    assert named == ["--latitude", "--task", "--clock-zone", "--cadence"]
