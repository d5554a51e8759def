"""An explanation is for the label that its frame gets."""

import numpy as np
import pytest
import torch

from classifier.aurora import model as aurora
from classifier.aurora.task import AURORA
from classifier.bubbles.baseline import BaselineModel
from classifier.models import inference
from classifier.models.interface import load_model
from classifier.pipeline.classify import classify
from classifier.pipeline.exposure import Exposure
from classifier.pipeline.geometry import Geometry
from classifier.sky.contrast import to_grey
from classifier.starters import starter_path
from classifier.tasks.registry import TASKS
from tests.support.files import LENS, sky

GREYS = [to_grey(sky(name)) for name in ("event", "empty", "cloudy")]


def starter(task):
    return load_model(starter_path(task).read_bytes())


@pytest.mark.parametrize("kind", [*TASKS, "baseline"])
def test_every_kind_of_model_explains_its_label(kind):
    model = starter(kind) if kind in TASKS else BaselineModel.untrained("resnet18", 64)
    answers = list(classify((Exposure(grey, Geometry(LENS.disc)) for grey in GREYS), model))
    assert [why.supports for _, why in answers] == [verdict.label for verdict, _ in answers]


@pytest.mark.parametrize("overlap", [False, True])
def test_a_moon_that_is_ruled_out_is_not_explained(monkeypatch, overlap):
    stacked = inference.stacked
    monkeypatch.setattr(inference, "stacked", lambda frames, **_: stacked(frames, overlap))
    monkeypatch.setitem(inference.STACK_FRAMES, "cpu", 2)
    model = starter("aurora")
    model.network.reader.head[1].bias.data[AURORA.classes.index("moon")] += 30
    exposures = (Exposure(GREYS[0], Geometry(LENS.disc), moon_deg) for moon_deg in (20, None, -40))
    (_, risen), (_, unknown), (verdict, gone) = classify(exposures, model)
    assert risen.supports == unknown.supports == "moon"
    assert gone.supports == verdict.label != "moon"
    assert np.abs(np.subtract(gone.evidence, risen.evidence)).max() > 20


def test_a_call_that_is_run_again_explains_the_second_answer(monkeypatch):
    monkeypatch.setattr(aurora, "reduced_type", lambda: torch.bfloat16)
    monkeypatch.setattr(aurora, "CLOSE_CALL", np.inf)
    model = starter("aurora")
    prepared = model.prepare(GREYS[0], LENS.disc)[None]
    [exact] = model.explain(prepared)[1]
    other = next(i for i, name in enumerate(AURORA.classes) if name != exact.supports)
    model._reader.network.head[1].bias.data[other] += 30  # only the quick pass now errs
    assert model.explain(prepared)[1] == [exact]
