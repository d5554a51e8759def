import numpy as np
import pytest

from classifier.bubbles.baseline import BaselineModel
from classifier.bubbles.model import BubbleModel
from classifier.bubbles.recipes import PCA_RECIPES
from classifier.bubbles.task import BASELINES, BUBBLES
from classifier.models.interface import load_model, save_model
from tests.support.files import LENS, sky

LABELS = np.array(["event", "empty"] * 10)
NIGHTS = np.arange(20) // 2


def prepared_by(model):
    rng = np.random.default_rng(0)
    return np.stack(
        [model.prepare(sky(label) + rng.normal(0, 30, (128, 128)), LENS.disc) for label in LABELS]
    )


@pytest.mark.parametrize("name", PCA_RECIPES)
def test_every_view_learns_explains_and_survives_its_file(name):
    recipe = PCA_RECIPES[name]
    view = recipe.view(48)
    prepared = prepared_by(view)
    model = BubbleModel(view, recipe.detector().fit(view.matrices(prepared), LABELS, NIGHTS))
    shares, reasons = load_model(save_model(model, name)).explain(prepared)
    np.testing.assert_allclose(shares, model.predict(prepared), atol=1e-3)
    assert np.array(BUBBLES.classes)[shares.argmax(1)].tolist() == LABELS.tolist()
    assert not shares[:, BUBBLES.classes.index("cloudy")].any()
    for label, reason in zip(LABELS, reasons, strict=True):
        assert [LABELS[index] for index, _, _ in reason.neighbours] == [label] * 3
        assert sum(abs(share) for _, share in reason.contributions) == pytest.approx(1, abs=0.01)
        assert np.max(reason.evidence) == 100


@pytest.mark.parametrize("architecture", BASELINES)
def test_every_baseline_takes_a_frame_at_its_own_size(architecture):
    model = BaselineModel.untrained(architecture, BASELINES[architecture].input_px)
    [shares] = model.predict(model.prepare(sky(), LENS.disc)[None])
    assert shares.shape == (3,)
    assert shares.sum() == pytest.approx(1)


def test_a_baseline_trains_ten_epochs_and_keeps_the_best():
    model = BaselineModel.untrained("resnet18", 48)
    prepared, accuracies = prepared_by(model), []

    def accuracy(model):
        return np.mean(model.predict(prepared).argmax(1) == np.arange(20) % 2)

    def spoil_the_last(done, total, loss):
        accuracies.append(accuracy(model))
        if done == total:
            model.network.fc.weight.data *= -1

    model.fit(prepared.repeat(4, 0), LABELS.repeat(4), NIGHTS.repeat(4), spoil_the_last)
    assert len(accuracies) == 10
    assert accuracy(load_model(save_model(model, "resnet18"))) == max(accuracies) == 1
