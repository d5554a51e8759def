"""The workers, the commands, training's data and the library agree on real nights."""

import shutil
from datetime import datetime
from itertools import pairwise

import pytest

import classifier
from classifier.models.interface import open_model
from classifier.pipeline.answers import Answers
from classifier.tasks.registry import TASKS
from classifier.training.predicting import predict_all
from classifier.training.sources import open_data
from tests.support.files import png, sky, write_folder
from tests.support.processes import Nightglow

LONGYEARBYEN = {"latitude": 78.148, "longitude": 16.043, "clock_zone": "UTC"}


@pytest.mark.parametrize(
    ("folder", "task", "answers", "camera"),
    [
        ("airglow/CP-2022-11-21", "bubbles", {}, []),
        (
            "aurora/longyearbyen-2013-12-04",
            "aurora",
            LONGYEARBYEN,
            ["--station", "LYR", "--filter", "colour"],
        ),
    ],
)
def test_every_way_in_gives_the_same_times_labels_and_hours(
    reference, tmp_path, folder, task, answers, camera
):
    shutil.copytree(reference / folder, tmp_path / "night")
    nightglow = Nightglow(tmp_path)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in answers.items()]
    nightglow.run("import", "night", *options, *camera)
    stored, [totals] = (nightglow.table("export", table) for table in ("frames", "nights"))

    def columns(rows, *names):
        return [[row[name] for name in names] for row in rows]

    dated = ("file", "frame", "time_utc")
    inspected = nightglow.table("inspect", "night", *options)
    assert columns(inspected, *dated) == columns(stored, *dated)
    classified = nightglow.table("classify", "--task", task, "night", *options)
    labelled = (*dated, "label", "own_label")
    assert columns(classified, *labelled) == columns(stored, *labelled)

    [night] = classifier.analyze(tmp_path / "night", progress=False, **answers)
    frames = night.to_xarray()
    times = [datetime.fromisoformat(row["time_utc"]).replace(tzinfo=None) for row in stored]
    assert frames["time"].values.astype("M8[us]").tolist() == times
    assert list(
        map(list, zip(frames["label"].values, frames["sky"].values, strict=True))
    ) == columns(stored, "label", "sky")
    assert frames["own_label"].values.tolist() == [row["own_label"] for row in stored]
    # Frames decide together, so even an hour of restless aurora seldom changes its label.
    assert sum(one["label"] != next_one["label"] for one, next_one in pairwise(stored)) < 25
    for name in ("recorded_hours", "usable_hours", "event_hours"):
        assert getattr(night.statistics, name) == pytest.approx(float(totals[name]), abs=1e-6)
    assert night.usable_hours > 0.9

    # A person labels only some of a night's frames, and here happens to agree with the archive.
    some = stored[::5]
    rows = "".join(f"{row['file']},{row['label']}\n" for row in some)
    (tmp_path / "labels.csv").write_text(f"file,label\n{rows}")
    accuracy = nightglow.table("evaluate", "--task", task, "labels.csv", *options)[0]
    assert (accuracy["measure"], accuracy["value"]) == ("accuracy", "1.0")
    with open_data(tmp_path / "labels.csv", TASKS[task], Answers(**answers)) as data:
        assert {(frame.night, frame.disc) for frame in data.frames} == {
            (totals["night"], night.geometry.disc)
        }
        confidences = predict_all(data, open_model(TASKS[task])[0]).max(1)
    assert confidences == pytest.approx([float(row["confidence"]) for row in some], abs=0.02)


def test_inspect_leaves_blank_the_times_that_import_refuses(tmp_path):
    names = ["O6_CA_19000101_000000.tif", "IMG_20240605_0001.png", "IMG_20240605_0002.png"]
    write_folder(tmp_path / "night", dict.fromkeys(names, png(sky())))
    inspect = ["inspect", "night", "--clock-zone", "UTC"]
    nightglow = Nightglow(tmp_path)
    assert [row["time_utc"] for row in nightglow.table(*inspect)] == ["", "", ""]
    trusting = nightglow.table(*inspect, "--names-tell-time")
    assert [row["time_utc"][11:16] for row in trusting] == ["00:01", "00:02", ""]
