"""The quick paths give the answers of the plain ones."""

import threading

import numpy as np
import pytest
import torch
from torch import nn

from classifier.aurora.network import COMPACT, PAPER, CnnTransformer
from classifier.models import compute, inference
from classifier.models.interface import load_model
from classifier.sky.contrast import percentile, to_grey
from classifier.starters import starter_path
from classifier.starters.builds.real_skies import ny_alesund
from tests.support.files import LENS, sky

GREYS = [to_grey(sky(name)) for name in ("event", "empty", "cloudy")]


@pytest.mark.parametrize("overlap", [False, True])
def test_stacks_keep_the_order_of_the_frames(monkeypatch, overlap):
    monkeypatch.setattr(inference, "STACK_BYTES", 2 * GREYS[0].nbytes)
    stacks = list(inference.stacked(GREYS, overlap))
    assert [len(stack) for stack in stacks] == [2, 1]
    np.testing.assert_array_equal(np.concatenate(stacks), GREYS)


def test_with_overlap_the_next_stack_is_prepared_before_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(inference, "STACK_BYTES", GREYS[0].nbytes)
    second_prepared = threading.Event()

    def frames():
        yield GREYS[0]
        second_prepared.set()
        yield GREYS[1]

    stacks = inference.stacked(frames(), overlap=True)
    next(stacks)
    assert second_prepared.wait(timeout=10)
    assert len(list(stacks)) == 1


@pytest.mark.parametrize("preset", [COMPACT, PAPER], ids=["compact", "paper"])
def test_folding_changes_no_answer(preset):
    torch.manual_seed(0)
    network, images = (
        CnnTransformer(preset).backbone,
        np.random.default_rng(0).random((2, preset.planes, 99, 99)),
    )
    compute.place(network)
    network(compute.to_device(images))  # gives the normalization something to do
    expected = inference.Runner(network)(images)
    np.testing.assert_allclose(
        inference.Runner.optimized(network)(images), expected, atol=1e-3 * expected.max()
    )


def test_batches_shrink_after_running_out_of_memory():
    class Cramped(nn.Linear):
        def forward(self, images):
            if len(images) > 5:
                raise torch.OutOfMemoryError
            return 2 * images

    images = np.arange(20, dtype=np.float32).reshape(20, 1, 1, 1)
    np.testing.assert_array_equal(inference.Runner(Cramped(1, 1))(images), 2 * images)


def test_reduced_precision_keeps_the_labels_of_real_frames(reference):
    model = load_model(starter_path("aurora").read_bytes())
    prepared = np.array(ny_alesund(reference).stack(model.prepare))
    exact = inference.Runner(model.network)(prepared).argmax(1)
    assert np.mean(model.explain(prepared)[0].argmax(1) == exact) >= 0.995


@pytest.mark.parametrize("percent", [0, 0.3, 50, 99.5, 100])
def test_percentile(percent):
    assert percentile(np.sort(GREYS[0], None), percent) == pytest.approx(
        np.percentile(GREYS[0], percent)
    )


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_gpu_gives_the_right_labels():
    model = load_model(starter_path("bubbles").read_bytes())
    assert model.view.runner.dtype == torch.float16
    prepared = np.stack([model.prepare(grey, LENS.disc) for grey in GREYS])
    assert model.explain(prepared)[0].argmax(1).tolist() == [0, 1, 2]
