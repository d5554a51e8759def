from dataclasses import replace

import numpy as np
import pytest
import torch

from classifier.aurora.augmentation import whole_sky
from classifier.aurora.fitting import Examples, fit
from classifier.aurora.network import COMPACT, PAPER, CnnTransformer
from classifier.aurora.recipes import COMPACT_PLAN, PAPER_PLAN
from classifier.models import compute
from classifier.models.interface import load_model, save_model
from classifier.starters import starter_path
from classifier.training.loop import Schedule
from classifier.training.recipes import TrainingOptions
from tests.support.files import LENS, sky

# Made-up labels that the starter would never give, one of them a set.
PICTURES = [sky("event"), sky("cloudy")]
ALLOWED = np.array([[0, 0, 0, 0, 1, 0], [1, 0, 1, 0, 0, 0]], bool)
SHORT = replace(COMPACT_PLAN, frozen=Schedule(40, 3e-3), whole=Schedule(2, 1e-4, report_every=1))


def trained(options):
    examples = Examples(
        np.stack([whole_sky(p, LENS.disc, COMPACT) for p in PICTURES]), ALLOWED, np.ones(2)
    )
    model = fit(SHORT, examples, options, load_model(starter_path("aurora").read_bytes()))
    return model, np.stack([model.prepare(pixels, LENS.disc) for pixels in PICTURES])


def test_it_learns_sets_resumes_and_survives_its_file(tmp_path):
    def interrupt(done, total, loss):
        if (done, total) == (1, 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(TrainingOptions(tmp_path, interrupt))
    steps = []
    resumed, prepared = trained(
        TrainingOptions(tmp_path, lambda done, total, _: steps.append((done, total)))
    )
    assert steps == [(2, 2)]
    shares = resumed.predict(prepared)
    assert ALLOWED[[0, 1], shares.argmax(1)].all()
    np.testing.assert_allclose(trained(TrainingOptions())[0].predict(prepared), shares, atol=1e-3)
    np.testing.assert_allclose(
        load_model(save_model(resumed, "x")).explain(prepared)[0], shares, atol=0.02
    )


def test_the_paper_preset_is_the_papers_and_learns_end_to_end():
    network = CnnTransformer(PAPER)
    assert len(network.reader.blocks) == 16
    network(torch.rand(2, 1, 299, 299)).logsumexp(1).sum().backward()
    assert all(parameter.grad.any() for parameter in network.backbone.parameters())
    schedule = PAPER_PLAN.whole
    assert schedule.learning_rate == 0.001
    assert [schedule.rate_share(step) for step in (0, 599, 600, 2999)] == [1, 1, 0.5, 1 / 16]


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_training_on_a_gpu_agrees_with_the_cpu():
    model, prepared = trained(TrainingOptions())
    assert next(model.network.parameters()).is_cuda
    on_gpu = compute.infer(model.network, prepared)
    assert ALLOWED[[0, 1], on_gpu.argmax(1)].all()
    on_cpu = model.network.cpu()(torch.tensor(prepared)).detach()
    np.testing.assert_allclose(on_gpu, on_cpu, atol=0.05)
