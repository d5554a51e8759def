from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from classifier.aurora.scenes import simulate_frame
from classifier.aurora.task import AURORA
from classifier.bubbles.baseline import BaselineModel
from classifier.simulation.camera import SimulatedCamera
from classifier.sky.disc_finding import find_disc
from classifier.starters.builds.real_skies import ny_alesund
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.plan import plan_training
from classifier.training.predicting import predict_all
from classifier.training.recipes import TrainingOptions, load_recipe


def test_the_starter_is_never_tested_on_its_own_nights(reference):
    known = ny_alesund(reference)
    assert not plan_training(known).with_starter
    new = LabelledFrame(Path("nya6_20260101_220000_6300_cal.png"), frozenset({"arc"}), "2026-01-01")
    plan = plan_training(known + DataSet(AURORA, [new]))
    assert (plan.with_starter, plan.test.frames) == (True, [new])
    elsewhere = replace(new, path=Path("20141019_1753_gill_themis19.png"), night="2014-10-19")
    assert not DataSet(AURORA, [elsewhere]).seen_in(plan.training_nights).any()


def test_frames_without_a_night_keep_the_starters_knowledge():
    names = ["arc", "cloudy"] * 10
    frames = [LabelledFrame(Path(f"{n}.png"), frozenset({own}), "") for n, own in enumerate(names)]
    data = DataSet(AURORA, frames)
    plan = plan_training(data, split="frame")
    assert plan.with_starter
    assert data.seen_in(plan.training_nights).all()


def test_aurora_classes_without_labels_are_not_forgotten(reference):
    real = ny_alesund(reference)
    only_two = replace(real, frames=[f for f in real.frames if f.label in ("arc", "discrete")][:40])
    model = load_recipe(AURORA, "compact-frozen").train(
        only_two, TrainingOptions(with_starter=True)
    )
    for name in ("cloudy", "moon", "no-aurora"):
        rngs = [np.random.default_rng(seed) for seed in range(900, 940)]
        skies = [simulate_frame(name, SimulatedCamera(rng, 160), rng) for rng in rngs]
        said = model.predict(np.stack([model.prepare(sky, find_disc([sky])) for sky in skies]))
        assert np.mean(said.argmax(1) == AURORA.classes.index(name)) >= 0.75, name
    diffuse = replace(real, frames=[frame for frame in real.frames if frame.label == "diffuse"])
    assert np.mean(predict_all(diffuse, model).argmax(1) == 1) >= 0.4


def test_a_baseline_resumes_like_an_unbroken_run(tmp_path):
    prepared = np.random.default_rng(0).random((10, 1, 64, 64), np.float32)
    data = prepared, np.array(["event", "empty"] * 5), np.arange(10) // 2

    def trained(*options):
        model = BaselineModel.untrained("test_efficientnet", 64)
        model.fit(*data, *options)
        return model.predict(prepared)

    def interrupt(done, total, loss):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(interrupt, tmp_path)
    steps = []
    np.testing.assert_allclose(
        trained(lambda done, *_: steps.append(done), tmp_path), trained(), atol=1e-4
    )
    assert steps[0] == 5
