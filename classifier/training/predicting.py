"""Running a model on labelled frames, exactly as a worker would."""

import numpy as np

from classifier.common.arrays import Array
from classifier.models.interface import Model
from classifier.pipeline.classify import classify
from classifier.training.datasets import DataSet


def predict_all(data: DataSet, model: Model) -> Array:
    """Return (N, classes): the probabilities that an archive would store, Moon rule included."""
    verdicts = (verdict for verdict, _ in classify(data.exposures(), model))
    return np.array([[*verdict.probabilities.values()] for verdict in verdicts])
