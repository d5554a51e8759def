"""The quick paths give the answers of the plain ones. The GPU's code runs here on any device."""

import numpy as np
import pytest
import torch
from torch import nn

from classifier.aurora.network import COMPACT, PAPER, CnnTransformer
from classifier.models import compute, inference
from classifier.models.interface import explain_all, load_model
from classifier.sky.contrast import percentile, to_grey
from classifier.sky.disc import Disc
from classifier.starters import starter_path
from classifier.starters.aurora_examples import ny_alesund
from classifier.tasks.registry import TASKS
from tests.support.files import LENS, sky

GREYS = [to_grey(sky(name)) for name in ("event", "empty", "cloudy")]


@pytest.fixture(scope="module", params=TASKS)
def model(request):
    return load_model(starter_path(request.param).read_bytes())


@pytest.mark.parametrize(("zoom", "disc"), [(1, LENS.disc), (3, Disc(150.2, 200.7, 190))])
def test_preparing_a_stack_matches_preparing_each(model, zoom, disc):
    noise = np.random.default_rng(0).normal(0, 5, (3, 128 * zoom, 128 * zoom))
    greys = (np.stack(GREYS).repeat(zoom, 1).repeat(zoom, 2) + noise).astype(np.float32)
    each = np.stack([model.prepare(grey, disc) for grey in greys])
    difference = np.abs(model.prepare_stack(greys, disc) - each)
    assert np.percentile(difference, 99) < 0.002


def test_decoding_ahead_keeps_the_order(model, monkeypatch):
    monkeypatch.setattr(inference, "STACK_BYTES", 2 * GREYS[0].nbytes)
    ahead, plain = (
        [p for p, _ in explain_all(model, GREYS, LENS.disc, way)] for way in (True, False)
    )
    np.testing.assert_allclose(ahead, plain, atol=0.03)


@pytest.mark.parametrize("preset", [COMPACT, PAPER], ids=["compact", "paper"])
def test_folding_changes_no_answer(preset):
    torch.manual_seed(0)
    network, images = (
        CnnTransformer(preset).backbone,
        np.random.default_rng(0).random((2, 1, 99, 99)),
    )
    compute.place(network)
    network(compute.to_device(images))  # gives the normalization something to do
    expected = compute.infer(network, images)
    np.testing.assert_allclose(
        inference.Runner(network)(images), expected, atol=1e-3 * expected.max()
    )


def test_batches_shrink_after_running_out_of_memory():
    class Cramped(nn.Module):
        def forward(self, images):
            if len(images) > 5:
                raise torch.OutOfMemoryError
            return 2 * images

    images = np.arange(20, dtype=np.float32).reshape(20, 1, 1, 1)
    np.testing.assert_array_equal(inference.Runner(Cramped())(images), 2 * images)


def test_reduced_precision_keeps_the_labels_of_real_frames(reference):
    model = load_model(starter_path("aurora").read_bytes())
    prepared = np.array(ny_alesund(reference).stack(model.prepare))
    exact = compute.infer(model.network, prepared).argmax(1)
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
    assert [shares.argmax() for shares, _ in explain_all(model, GREYS, LENS.disc)] == [0, 1, 2]
