import json
import zipfile

import pytest

from tests.support.files import embrace_night, write_folder
from tests.support.processes import Nightglow
from tests.support.servers import scaled_out


@pytest.fixture
def first(tmp_path):
    nightglow = Nightglow(tmp_path)
    write_folder(tmp_path / "night", embrace_night(["event"] * 3 + ["empty"]))
    nightglow.run("setup")
    nightglow.run("import", "night", "--owner", "admin")
    nightglow.run("backup", "one")
    return nightglow


def tables(folder):
    with zipfile.ZipFile(folder / "tables.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith("jsonl")]
        return {name: list(map(json.loads, archive.read(name).splitlines())) for name in names}


def test_a_round_trip_through_postgresql_and_s3_changes_no_row(first, tmp_path):
    with scaled_out() as servers:
        second = Nightglow(
            tmp_path, servers.variables | {"NIGHTGLOW_HOME": str(tmp_path / "second")}
        )
        second.run("setup")
        second.run("restore", "one")
        second.run("backup", "two")
        assert tables(tmp_path / "two") == tables(tmp_path / "one")
        write_folder(tmp_path / "later", embrace_night(["empty"], prefix="O6_CP"))
        second.run("import", "later")
        second.run("backup", "two")
        expected = second.table("export", "frames")
    third = Nightglow(tmp_path, {"NIGHTGLOW_HOME": str(tmp_path / "third")})
    third.run("restore", "two")
    third.run("doctor")
    assert (third.table("export", "frames"), len(expected)) == (expected, 5)


def test_nothing_is_overwritten_and_damage_is_named(first, tmp_path):
    assert "in use" in first.run("restore", "one", status=1).stderr
    assert "other things in it" in first.run("backup", "night", status=1).stderr
    assert len(first.table("export", "frames")) == 4
    fresh = Nightglow(tmp_path, {"NIGHTGLOW_HOME": str(tmp_path / "fresh")})
    assert "not a whole backup" in fresh.run("restore", "night", status=1).stderr
    assert "another archive" in fresh.run("backup", "one", status=1).stderr
    sha256 = tables(tmp_path / "one")["archive.SourceFile.jsonl"][0][1]
    next((tmp_path / "one").rglob(sha256)).write_bytes(b"rot")
    assert f"{sha256} is missing or damaged" in fresh.run("restore", "one", status=1).stderr
    assert f"{sha256} is missing" in fresh.run("doctor", status=1).stdout
    first.run("backup", "one")
    assert next((tmp_path / "one").rglob(sha256)).read_bytes().startswith(b"II*")
