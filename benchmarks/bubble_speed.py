"""The bubble paper's methods at the paper's size, on simulated frames, beside its ResNet18."""

from functools import partial

import numpy as np
import skimage.transform
import torch

from benchmarks.tools import report, seconds
from classifier.bubbles import neighbours
from classifier.bubbles.baseline import BATCH_FRAMES, EPOCHS, BaselineModel
from classifier.bubbles.radon import radon
from classifier.bubbles.recipes import PCA_RECIPES
from classifier.bubbles.twodpca import TwoDPCA
from classifier.common.arrays import Array
from classifier.models import compute
from classifier.simulation.airglow import AirglowNight
from classifier.sky.contrast import resize
from classifier.training.loop import Schedule, set_loss, train

TRAINING, TEST, SIZE_PX = 1967, 491, 512
TIMED_STEPS = 12
RADON_FRAMES = 256


def simulated() -> tuple[Array, Array, Array]:
    """Simulate small frames, then enlarge them and add noise. Only their number and size matter."""
    rng, labels, nights = np.random.default_rng(0), [], []
    frames: list[Array] = []
    while len(frames) < TRAINING + TEST:
        night, number = AirglowNight.random(rng, 96), len(frames)
        for frame in (night.frame(hours) for hours in np.linspace(1, 5, 12)):
            noise = 30 * rng.standard_normal((SIZE_PX, SIZE_PX), np.float32)
            frames.append(resize(frame.pixels, SIZE_PX, SIZE_PX) + noise)
            labels.append(frame.label == "event")
            nights.append(number)
    return np.stack(frames[: TRAINING + TEST]), np.array(labels), np.array(nights)


def resnet_seconds() -> float:
    """Estimate the time for ten epochs from a few steps. Leaving out validation favours ResNet."""
    network = BaselineModel.untrained("resnet18", 224).network
    batch = compute.to_device(np.random.default_rng(0).random((BATCH_FRAMES, 1, 224, 224)))
    allowed = torch.eye(3, dtype=torch.bool, device=batch.device)[torch.arange(BATCH_FRAMES) % 2]
    run = partial(train, network, lambda _: set_loss(network(batch), allowed))
    run(Schedule(2, 1e-3))
    return (
        seconds(partial(run, Schedule(TIMED_STEPS, 1e-3)))
        / TIMED_STEPS
        * EPOCHS
        * TRAINING
        / BATCH_FRAMES
    )


def main() -> None:
    frames, labels, nights = simulated()
    known, unknown = frames[:TRAINING], frames[TRAINING:]

    def plain() -> None:
        pca = TwoDPCA(30).fit(known)
        distances = neighbours.distances(pca.transform(unknown), pca.transform(known))
        neighbours.second_nearest(distances, labels[:TRAINING], 2)

    def search() -> None:
        detector = PCA_RECIPES["xai-raw"].detector()
        detector.fit(known, labels[:TRAINING], nights[:TRAINING]).predict(unknown)

    resnet_s, rows = resnet_seconds(), []
    for name, work in {"2DPCA, 30 components": plain, "The whole XAI search": search}.items():
        took_s = seconds(work, 3 if work is plain else 1)
        rows.append(
            (name, f"{took_s:.1f} s", f"ResNet18, {resnet_s:.0f} s", f"{resnet_s / took_s:.0f}")
        )

    theirs = partial(skimage.transform.radon, frames[0], circle=False, preserve_range=True)
    theirs_s, ours_s = (
        seconds(theirs, 3),
        seconds(partial(radon, frames[:RADON_FRAMES])) / RADON_FRAMES,
    )
    error = np.abs(radon(frames[:1])[0] - theirs()).max() / theirs().max()
    measured = f"{1000 * ours_s:.0f} ms a frame, within {error:.3%}"
    rows.append(("Radon", measured, f"scikit-image, {theirs_s:.2f} s", f"{theirs_s / ours_s:.0f}"))
    report("The bubble paper's methods", ["Work", "Measured", "Baseline", "Times faster"], rows)


if __name__ == "__main__":
    main()
