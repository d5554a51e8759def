import io
import json
import zipfile

import numpy as np
import pytest
import torch

from classifier.models import compute, model_file
from classifier.training import metrics
from classifier.training.loop import Schedule, set_loss, train
from classifier.training.splits import folds_by_night

MANIFEST = model_file.Manifest(
    "bubbles", "test", "2dpca", ["event", "empty", "cloudy"], {"view": "raw"}
)
WEIGHTS = {"turned": np.arange(6.0).reshape(2, 3).T}


def rewritten(data, member, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return buffer.getvalue()


def test_a_model_file_round_trips():
    manifest, weights = model_file.unpack(model_file.pack(MANIFEST, WEIGHTS))
    assert manifest == MANIFEST
    np.testing.assert_array_equal(weights["turned"], WEIGHTS["turned"])


def test_damaged_foreign_and_newer_model_files_are_refused():
    data = model_file.pack(MANIFEST, WEIGHTS)
    altered = rewritten(data, "weights.safetensors", lambda old: old[:-1] + b"x")
    newer = rewritten(
        data, "manifest.json", lambda old: json.dumps(json.loads(old) | {"format_version": 9})
    )
    for bad, reason in [
        (data[:-30], "damaged"),
        (b"\x80\x04K.", "not a"),
        (altered, "match"),
        (newer, "upgrade"),
    ]:
        with pytest.raises(model_file.ModelFileError, match=reason):
            model_file.unpack(bad)


def test_folds_keep_nights_whole_in_any_order():
    nights = np.repeat(np.arange(10), 3)
    folds = folds_by_night(nights)
    assert np.bincount(folds).tolist() == [6] * 5
    assert (folds.reshape(10, 3) == folds[::3, None]).all()
    assert folds_by_night(nights[::-1]).tolist() == folds[::-1].tolist()


def test_metrics():
    truth, predicted = np.array(list("aaab")), np.array(list("aabb"))
    assert metrics.confusion_matrix(truth, predicted, "ab").tolist() == [[2, 1], [0, 1]]
    assert metrics.balanced_accuracy(truth, predicted) == pytest.approx(5 / 6)
    assert metrics.calibration_error(np.full(4, 0.95), truth == predicted) == pytest.approx(0.2)


def test_copies_of_a_frame_do_not_narrow_an_interval():
    right, nights = np.arange(20) % 2, np.arange(20)
    few = metrics.interval_over_nights(lambda i: right[i].mean(), nights)
    many = metrics.interval_over_nights(lambda i: right.repeat(50)[i].mean(), nights.repeat(50))
    assert few == many == pytest.approx((0.3, 0.7), abs=0.06)


def test_a_set_label_is_satisfied_by_any_member():
    logits = torch.tensor([[0.2, 0.3, 0.5]]).log()
    assert set_loss(logits, torch.tensor([[True, True, False]])) == pytest.approx(-np.log(0.5))


def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path):
    def run(checkpoint=None, progress=None):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(2, 1))

        def batch_loss(rng):
            x = torch.tensor(rng.normal(size=(8, 2)), dtype=torch.float32, device=compute.device())
            return (network(x)[:, 0] - 2 * x[:, 0]).square().mean()

        train(network, batch_loss, Schedule(120, 0.1), checkpoint, progress)
        return network[1].weight.tolist()[0]

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "run.pt", interrupt)
    steps = []
    assert run(tmp_path / "run.pt", lambda done, *_: steps.append(done)) == run()
    assert steps == [100, 120]
    assert run() == pytest.approx([1.8, 0], abs=0.2)
