"""An upgrade mends what release 0.1.0 stored wrongly. `make_faulty.py` shows each fault."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.files import write_folder
from tests.support.processes import Nightglow


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    with tarfile.open(Path(__file__).parent / "faulty/0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    nightglow = Nightglow(folder)
    nightglow.frames = nightglow.table("export", "frames")
    return nightglow


def column(upgraded, station, name):
    return [row[name] for row in upgraded.frames if row["station"] == station]


def query(upgraded, statement):
    with closing(sqlite3.connect(upgraded.folder / "home/nightglow.sqlite3")) as database:
        return database.execute(statement).fetchall()


def setups(upgraded, code):
    return query(
        upgraded,
        "SELECT DISTINCT north_deg, mirrored, disc_x_px, disc_y_px FROM archive_setup "
        "JOIN archive_camera c ON c.id = camera_id JOIN archive_station s ON s.id = station_id "
        f"WHERE code = '{code}'",
    )


def test_the_archive_is_sound(upgraded):
    upgraded.run("doctor")
    assert query(upgraded, "SELECT COUNT(*) FROM archive_label") == [(6,)]


def test_only_an_orientation_that_a_person_gave_stays(upgraded):
    assert setups(upgraded, "CA") == [(None, 0, None, None)]
    assert setups(upgraded, "CP") == [(10, 1, None, None)]
    nights = upgraded.table("export", "nights")
    assert {night["geometry_source"] for night in nights if night["station"] == "CA"} == {""}
    # That release counted an event, with a drift, in four copies of one picture.
    assert column(upgraded, "CA", "fault").count("frozen") >= 3
    assert upgraded.table("export", "events") == []


def test_a_set_up_turns_with_its_cdf_frames(upgraded):
    assert setups(upgraded, "GILL") == [(210, 0, 68, 62)]
    assert len(column(upgraded, "GILL", "label")) == 2


def test_every_explanation_is_of_its_label(upgraded):
    assert query(
        upgraded, "SELECT DISTINCT explanation ->> 'supports' = label FROM archive_prediction"
    ) == [(1,)]


def test_the_intact_file_replaces_the_damaged_one_and_keeps_its_label(upgraded):
    assert column(upgraded, "FSMI", "reviewed") == ["true", "false", "false"]
    assert query(
        upgraded,
        "SELECT DISTINCT whole FROM archive_frame JOIN archive_sourcefile s ON s.id = source_id "
        "WHERE name LIKE '%fsmi%'",
    ) == [(1,)]
    assert column(upgraded, "ATHA", "label") == []


def test_evening_times_move_to_the_evening_with_their_label(upgraded):
    assert [time[:19] for time in column(upgraded, "PM", "time_utc")] == [
        "2024-03-09T23:00:04",
        "2024-03-09T23:06:04",
    ]
    assert column(upgraded, "PM", "reviewed") == ["true", "false"]


def test_times_that_were_guessed_are_asked_about(upgraded):
    assert [column(upgraded, code, "time_utc") for code in ("IMG", "LOC", "IJ")] == [[], [], []]
    asking = "SELECT COUNT(*) FROM uploads_uploadedfile WHERE state = 'undated' AND accepted"
    assert query(upgraded, asking) == [(5,)]


def test_the_night_that_a_change_of_clock_deleted_comes_back(upgraded):
    assert [time[11:16] for time in column(upgraded, "LEFT", "time_utc")] == ["01:00", "01:06"]
    assert column(upgraded, "LEFT", "reviewed") == ["true", "false"]


def test_the_first_uploader_keeps_only_her_own_nights(upgraded):
    assert query(
        upgraded,
        "SELECT date, username FROM archive_night JOIN archive_camera c ON c.id = camera_id "
        "JOIN archive_station s ON s.id = station_id LEFT JOIN accounts_user u ON u.id = owner_id "
        "WHERE code = 'CA' ORDER BY date",
    ) == [("2024-03-09", "alice"), ("2024-03-10", None)]
    members = "SELECT code FROM archive_station_members JOIN archive_station s ON s.id = station_id"
    assert ("CA",) not in query(upgraded, members)


def test_a_night_in_doubt_keeps_its_address_and_gets_its_label_back(upgraded):
    night = (
        "SELECT n.id, reviewed_frames FROM archive_night n "
        "JOIN archive_camera c ON c.id = camera_id "
        "LEFT JOIN archive_nightsummary ON night_id = n.id WHERE instrument = 'img'"
    )
    [(night_id, no_summary)] = query(upgraded, night)
    originals = query(
        upgraded, "SELECT name, sha256 FROM archive_sourcefile WHERE name LIKE 'IMG%'"
    )
    stored = upgraded.folder / "home/files"
    files = {name: next(stored.rglob(sha256)).read_bytes() for name, sha256 in originals}
    write_folder(upgraded.folder, files)
    upgraded.run("import", *files, "--names-tell-time")
    assert (no_summary, query(upgraded, night)) == (None, [(night_id, 1)])
