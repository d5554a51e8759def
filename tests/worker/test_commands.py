from datetime import UTC, datetime, timedelta

import pytest

from classifier.starters import starter_path
from tests.support.files import embrace_night, png, sky, write_folder
from tests.support.processes import Nightglow, rows

LABELS = ["empty", "event", "event", "cloudy"]


@pytest.fixture
def nightglow(tmp_path):
    write_folder(tmp_path / "night", embrace_night(LABELS) | {"capture.log": b"started"})
    write_folder(tmp_path / "odd", {"broken.tif": b"II*\0", "TRO_20240105_220000.png": png(sky())})
    return Nightglow(tmp_path)


def test_inspect_needs_neither_a_database_nor_torch(nightglow):
    nightglow.variables["PYTHONPROFILEIMPORTTIME"] = "1"
    result = nightglow.run("inspect", "night")
    assert list(rows(result.stdout)[0].values())[:11] == [
        *(
            "night/O6_CA_20240310_000000.tif",
            "0",
            "Embrace",
            "CA",
            "630.0",
            "2024-03-10T00:00:00.000000Z",
        ),
        *("128", "128", "uint16", str(sky().min()), str(sky().max())),
    ]
    assert "numpy" in result.stderr
    assert "torch" not in result.stderr
    assert not (nightglow.folder / "home").exists()


def test_a_clock_is_not_taken_for_ut_unasked(nightglow):
    name = "odd/TRO_20240105_220000.png"
    result = nightglow.run("inspect", name)
    assert rows(result.stdout)[0]["time_utc"] == ""
    assert "--clock-zone" in result.stderr
    [row] = nightglow.table("inspect", name, "--clock-zone", "Europe/Oslo")
    assert row["time_utc"].startswith("2024-01-05T21:00:00")


def test_classify_names_what_it_cannot_read_and_does_the_rest(nightglow):
    result = nightglow.run("classify", "--task", "bubbles", "odd", "missing", "night", status=1)
    table = rows(result.stdout)
    assert [row["label"] for row in table] == ["empty", *LABELS]
    for row in table:
        assert row["confidence"] == row[f"p_{row['label']}"]
        assert sum(float(row[f"p_{name}"]) for name in set(LABELS)) == pytest.approx(1, abs=1e-3)
    assert "odd/broken.tif: the TIFF file is damaged" in result.stderr
    assert "missing: No such file" in result.stderr
    assert not (nightglow.folder / "home").exists()


def test_classify_refuses_the_other_tasks_model(nightglow):
    arguments = ("--task", "bubbles", "--model", starter_path("aurora"), "night")
    assert "a model for aurora" in nightglow.run("classify", *arguments, status=1).stderr


def test_import_export_and_models(nightglow):
    models = [(row["task"], row["active"]) for row in nightglow.table("models")]
    assert models == [("bubbles", "true"), ("aurora", "true")]
    problems = nightglow.run("import", "night", "odd", status=1).stderr
    assert "odd/broken.tif: the TIFF file is damaged" in problems
    assert "unknown camera. --station" in problems
    place = ["--station", "TRO", "--latitude", "69.6", "--longitude", "18.9"]
    nightglow.run(
        "import",
        "night",
        "odd/TRO_20240105_220000.png",
        *place,
        "--filter",
        "white",
        "--clock-zone",
        "UTC",
    )
    nights = [
        (row["station"], row["task"], row["frames"]) for row in nightglow.table("export", "nights")
    ]
    assert nights == [("CA", "bubbles", "4"), ("TRO", "aurora", "1")]
    assert [row["label"] for row in nightglow.table("export", "frames")][:4] == LABELS
    assert [row["duration_min"] for row in nightglow.table("export", "events")] == ["12.0"]


def test_import_does_not_merge_cameras_or_overrule_its_options(nightglow):
    name, data = "TRO_20240105_220000.png", png(sky())
    write_folder(nightglow.folder / "two", {f"east/{name}": data, f"west/{name}": data})
    answers = [
        "--latitude",
        "69.6",
        "--longitude",
        "18.9",
        "--filter",
        "white",
        "--clock-zone",
        "UTC",
    ]
    assert (
        "on its own"
        in nightglow.run("import", "two", "--station", "TRO", *answers, status=1).stderr
    )
    nightglow.run("import", "two/east", "--station", "TRO", *answers)
    nightglow.run("import", "two/west", "--station", "WEST", *answers)
    assert [night["station"] for night in nightglow.table("export", "nights")] == ["TRO", "WEST"]


def test_import_finishes_an_event_that_began_before_noon(nightglow):
    noon = datetime(2023, 12, 13, 12, tzinfo=UTC)
    for folder, start in [("before", noon - timedelta(minutes=6)), ("after", noon)]:
        write_folder(nightglow.folder / folder, embrace_night(["event"] * 2, start, "O6_POLE", 3))
        nightglow.run(
            "import", folder, "--latitude", "89.9", "--longitude", "0", "--task", "bubbles"
        )
    assert [event["duration_min"] for event in nightglow.table("export", "events")] == ["12.0"]
