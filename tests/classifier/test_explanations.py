"""An explanation is for the label that its frame gets."""

import numpy as np
import pytest
import torch

from classifier.aurora import model as aurora
from classifier.aurora.task import AURORA
from classifier.bubbles.baseline import BaselineModel
from classifier.models import inference
from classifier.models.interface import explain_all, load_model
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
    answers = list(explain_all(model, GREYS, LENS.disc))
    assert [why.supports for _, why in answers] == [model.task.verdict(p).label for p, _ in answers]


@pytest.mark.parametrize("on_gpu", [False, True])
def test_a_moon_that_is_ruled_out_is_not_explained(monkeypatch, on_gpu):
    monkeypatch.setitem(inference.STACK_FRAMES, "cpu", 2)
    model = starter("aurora")
    model.network.reader.head[1].bias.data[AURORA.classes.index("moon")] += 30
    answers = list(explain_all(model, GREYS[:1] * 3, LENS.disc, on_gpu, [20.0, None, -40.0]))
    (_, risen), (_, unknown), (shares, gone) = answers
    assert risen.supports == unknown.supports == "moon"
    assert gone.supports == AURORA.verdict(shares, -40).label != "moon"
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
