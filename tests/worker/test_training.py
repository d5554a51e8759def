import pytest
from PIL import Image

from classifier.bubbles.examples import unpack_thumbnails
from classifier.models import model_file
from tests.support.files import embrace_night, write_folder
from tests.support.processes import Nightglow, rows


@pytest.fixture
def nightglow(tmp_path):
    write_folder(
        tmp_path / "night",
        embrace_night(["event"], prefix="O6_CA") | embrace_night(["empty"], prefix="O6_CF"),
    )
    return Nightglow(tmp_path)


def test_train_registers_and_a_person_activates(nightglow, labelled_nights):
    scores = nightglow.table(
        "train",
        "--task",
        "bubbles",
        labelled_nights,
        "--mistakes",
        "wrong.png",
        "--output",
        "mine.ngmodel",
    )
    assert (scores[0]["measure"], scores[0]["split"][:8]) == ("accuracy", "by night")
    assert float(scores[0]["value"]) > 0.75
    assert (nightglow.folder / "wrong.png").read_bytes().startswith(b"\x89PNG")
    *_, mine = nightglow.table("models")
    assert (mine["recipe"], mine["active"]) == ("xai-learned", "false")
    manifest, weights = model_file.unpack((nightglow.folder / "mine.ngmodel").read_bytes())
    assert (unpack_thumbnails(weights), manifest.options["copy_of_sha256"]) == ([], mine["sha256"])
    nightglow.run("models", "--activate", mine["id"])
    nightglow.run("import", "night")
    assert nightglow.table("export", "frames")[0]["model"] == mine["sha256"][:8]
    everything = nightglow.table(
        "evaluate", "--task", "bubbles", "--model", "mine.ngmodel", labelled_nights
    )
    assert float(everything[0]["value"]) > 0.9


def test_the_paper_preset_trains_on_oath_and_serves_an_upload(nightglow, reference):
    arguments = [
        "--task",
        "aurora",
        "--recipe",
        "paper-frozen",
        "--without-starter",
        "--steps",
        "1",
        "--split",
        "published",
    ]
    excerpt = reference / "aurora/oath-excerpt"
    result = nightglow.run("train", *arguments, excerpt)
    assert "Step 1 of 1" in result.stderr
    assert "not a score on unseen nights" in rows(result.stdout)[0]["split"]
    *_, paper = nightglow.table("models", "--activate", "3")
    nightglow.run("import", "night")
    frame = nightglow.table("export", "frames")[1]
    assert (frame["task"], frame["model"]) == ("aurora", paper["sha256"][:8])


def test_too_little_data_is_explained_before_anything_starts(nightglow):
    write_folder(nightglow.folder / "data/event", embrace_night(["event"] * 2))
    assert "from 1 night(s)" in nightglow.run("train", "--task", "bubbles", "data", status=1).stderr


def test_the_papers_tables_and_figures(nightglow):
    nightglow.run("simulate", "nights", "--nights", "20", "--frames", "3", "--size", "80")
    table = nightglow.table("bubble-paper", "nights", "--size", "80", "--baselines")
    for split in ("by frame", "by night"):
        found = [row for row in table if row["split"] == split]
        assert [row["components"] for row in found if row["table"] == "2"] == [
            "3",
            "4",
            "5",
            "10",
            "15",
            "20",
            "25",
        ]
        accuracy = {row["model"]: float(row["accuracy"]) for row in found if row["table"] == "3"}
        assert len(accuracy) == 6
        assert accuracy["xai-learned"] > 0.8
    assert {row["simulated"] for row in table} == {"true"}
    for number in (6, 8, 9, 10, 11):
        with Image.open(nightglow.folder / f"figures/figure-{number}.png") as figure:
            assert len(figure.getcolors(100_000)) > 50


def test_a_model_made_of_its_frames_is_not_written_out(nightglow, labelled_nights):
    arguments = ["--task", "bubbles", labelled_nights, "--recipe", "xai-raw"]
    refusal = nightglow.run("train", *arguments, "--output", "raw.ngmodel", status=1)
    assert "--with-pictures" in refusal.stderr
    assert not (nightglow.folder / "raw.ngmodel").exists()
