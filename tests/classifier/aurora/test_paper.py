"""The aurora paper's rivals and tables. A tiny network stands in, so nothing is downloaded."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import timm
import torch

from classifier.aurora import rivals
from classifier.aurora.paper.experiment import Experiment
from classifier.aurora.paper.tables import table_rows
from classifier.aurora.rivals import RivalModel, RivalRecipe
from classifier.aurora.task import AURORA, RIVALS
from classifier.models import model_file
from classifier.models.interface import load_model, save_model
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.label_tables import DataError
from classifier.training.predicting import predict_all
from classifier.training.recipes import TrainingOptions
from classifier.training.sources import open_data
from tests.support.files import LENS, png, sky
from tests.support.processes import rows
from worker.cli import aurora_paper
from worker.cli.arguments import build_parser

TINY = "test_vit.r160_in1k"


@pytest.fixture
def tiny(monkeypatch):
    """Make `vit-frozen` tiny, with seeded weights, and let every other download fail."""
    create_model = timm.create_model

    def create(name, pretrained, **options):
        if name != TINY:
            raise FileNotFoundError("not in the cache")
        torch.manual_seed(0)
        return create_model(name, depth=1, **options)

    monkeypatch.setattr(timm, "create_model", create)
    monkeypatch.setitem(AURORA.recipes["vit-frozen"].arguments, "architecture", TINY)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four nights, each of three frames. The labels are made up, and one is a set."""
    folder, lines = tmp_path_factory.mktemp("aurora"), ["file,label,night"]
    for number in range(12):
        picture, label = [("event", "arc"), ("cloudy", "aurora-less")][number % 2]
        (folder / f"{number}.png").write_bytes(png(sky(picture) + number))
        lines.append(f"{number}.png,{label},night {number // 3}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def data(folder):
    with open_data(folder, AURORA) as data:
        yield data


def test_timm_has_imagenet_weights_for_every_rival():
    assert all(timm.get_pretrained_cfg(name).has_weights for _, name in RIVALS.values())


def test_a_frozen_rival_learns_sets_and_survives_its_file(tiny, data):
    model = RivalRecipe(TINY, end_to_end=False).train(data[:8], TrainingOptions(steps=60))
    served = load_model(save_model(model, "vit-frozen"))
    shares = predict_all(data[8:], served)
    assert data[8:].allowed[range(4), shares.argmax(1)].all()
    np.testing.assert_allclose(model.predict_from(model.features(data[8:])), shares, atol=0.05)
    colour = np.repeat(sky()[..., None], 3, axis=2)
    np.testing.assert_allclose(*(served.prepare(p, LENS.disc) for p in (colour, sky())), atol=1e-3)


def test_a_rival_trains_its_backbone_end_to_end_and_resumes(tiny, data, tmp_path, monkeypatch):
    monkeypatch.setattr(rivals, "WHOLE_SCHEDULE", replace(rivals.WHOLE_SCHEDULE, report_every=1))
    recipe, steps = RivalRecipe(TINY, end_to_end=True), []

    def interrupt_once(done, total, loss):
        steps.append(done)
        if steps == [1]:
            raise KeyboardInterrupt

    options = TrainingOptions(tmp_path, interrupt_once, steps=2)
    with pytest.raises(KeyboardInterrupt):
        recipe.train(data, options)
    trained = load_model(save_model(recipe.train(data, options), "vit")).weights()
    assert steps == [1, 2]
    name = "backbone.transformer.patch_embed.proj.bias"
    assert not np.array_equal(trained[name], RivalModel.from_imagenet(TINY).weights()[name])


def test_a_rivals_file_cannot_name_a_network_to_download():
    settings = {"architecture": "hf-hub:someone/network", "size_px": 224}
    manifest = model_file.Manifest("aurora", "vit", "rival", list(AURORA.classes), settings)
    with pytest.raises(model_file.ModelFileError):
        load_model(model_file.pack(manifest, {}))


def test_the_measures_of_both_tables():
    labels = [{"arc"}] * 2 + [{"diffuse"}] + [{"cloudy", "no-aurora"}] * 2
    said = ["arc", "diffuse", "diffuse", "cloudy", "arc"]
    tested = DataSet(AURORA, [LabelledFrame(Path(), frozenset(names), "n") for names in labels])
    chosen = np.array([AURORA.classes.index(name) for name in said])
    binary, every = table_rows(tested, chosen, "by night", "vit", 0)
    assert (binary.sensitivity, binary.specificity, binary.accuracy) == (1, 1 / 2, 4 / 5)
    assert every.sensitivity == pytest.approx((1 / 2 + 1 + 1 / 2) / 3)
    assert every.specificity == pytest.approx((2 / 3 + 3 / 4 + 1) / 3)
    assert every.accuracy == 3 / 5
    assert table_rows(tested[:3], chosen[:3], "by night", "vit", 0)[0].specificity is None


def test_every_frame_is_tested_once_and_one_label_is_refused(data):
    tests = Experiment.plan(data, folds=5).tests
    assert all((np.sum(masks, axis=0) == 1).all() for masks in tests.values())
    assert all({*data.nights[test]}.isdisjoint(data.nights[~test]) for test in tests["by night"])
    with pytest.raises(DataError, match="the same label"):
        Experiment.plan(replace(data, frames=data[::2].frames * 2), folds=1)


def test_the_command_goes_on_without_a_rival_whose_weights_do_not_come(tiny, folder, capsys):
    arguments = ["aurora-paper", str(folder), "--recipes", "pit", "vit-frozen", "--steps", "60"]
    assert aurora_paper.run(build_parser().parse_args(arguments)) == 1
    printed = capsys.readouterr()
    assert "timm/pit_ti_224.in1k could not be downloaded" in printed.err
    assert [
        (row["table"], row["split"], row["model"], row["frames"], row["accuracy"])
        for row in rows(printed.out)
    ] == [
        (table, split, "vit-frozen", "12", "1.0")
        for split in ("by frame", "by night")
        for table in "23"
    ]
