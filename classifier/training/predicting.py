"""Running a model on labelled frames, exactly as a worker would."""

import numpy as np

from classifier.common.arrays import Array
from classifier.models.interface import Model
from classifier.pipeline.classify import Appearance, classify, classify_scanned
from classifier.pipeline.local_nights import faults_of, verdicts_of
from classifier.pipeline.scan import ScannedFrame
from classifier.tasks import Verdict
from classifier.training.datasets import BATCH_FRAMES, DataSet
from classifier.training.placing import FrameInNight


def predict_all(data: DataSet, model: Model) -> Array:
    """Return (N, classes): the probabilities that an archive would give, Moon rule included.

    A `FrameInNight` decides together with the rest of its night, and any other frame alone.
    """
    lone = data[np.array([not isinstance(frame, FrameInNight) for frame in data.frames], bool)]
    alone = iter([verdict for verdict, _ in classify(lone.exposures(), model)])
    together = _decided_together(data, model)
    verdicts = (
        together[frame.scanned] if isinstance(frame, FrameInNight) else next(alone)
        for frame in data.frames
    )
    return np.array([[*verdict.probabilities.values()] for verdict in verdicts])


def _decided_together(data: DataSet, model: Model) -> dict[ScannedFrame, Verdict]:
    nights = dict.fromkeys(f.whole_night for f in data.frames if isinstance(f, FrameInNight))
    total, task = sum(len(night.frames) for night in nights), model.task
    verdicts: dict[ScannedFrame, Verdict] = {}
    for night in nights:
        frames = night.frames
        results: dict[ScannedFrame, tuple[Verdict, Appearance]] = {}
        for frame, verdict, looks in classify_scanned(dict.fromkeys(frames, night.geometry), model):
            if data.watch and len(results) % BATCH_FRAMES == 0:
                data.watch(len(verdicts) + len(results), total)
            results[frame] = verdict, looks
        decided = verdicts_of(frames, results, faults_of(frames, results), task, task.thresholds)
        verdicts |= zip(frames, decided, strict=True)
    return verdicts
