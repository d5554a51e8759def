"""The numbers behind the paper's tables 1 to 3."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from classifier.bubbles import neighbours
from classifier.bubbles.baseline import BaselineModel
from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.model import BubbleModel
from classifier.bubbles.recipes import PCA_RECIPES
from classifier.bubbles.task import BASELINES, BUBBLES
from classifier.bubbles.twodpca import TwoDPCA
from classifier.common.arrays import Array
from classifier.models.interface import weight_bytes
from classifier.training.datasets import DataSet
from classifier.training.splits import split_by_frame, split_by_night

SWEEPS = {"raw": (1, (20, 30, 40, 50, 60, 70, 80, 90)), "radon": (2, (3, 4, 5, 10, 15, 20, 25))}


@dataclass(frozen=True)
class Row:
    """Precision and recall are means over the two classes, and F1 is their harmonic mean."""

    table: int
    split: str
    model: str
    components: int | None
    eigenvalue_cut: float | None
    accuracy: float
    precision: float
    recall: float
    f1: float
    seconds: float  # making the view, fitting and testing; not reading the files
    model_bytes: int


@dataclass
class Results:
    rows: list[Row] = field(default_factory=list)
    detectors: dict[tuple[str, str], BubbleDetector] = field(
        default_factory=dict
    )  # by split, model


@dataclass(frozen=True)
class Trial:
    """One split of the frames."""

    name: str
    labels: Array
    test: Array
    groups: Array  # frames of one group never judge each other while settings are chosen

    def row(
        self,
        table: int,
        model: str,
        predicted: Array,
        seconds: float,
        model_bytes: int,
        components: int | None = None,
        cut: float | None = None,
    ) -> Row:
        truth = self.labels[self.test]
        precision, recall, _, _ = precision_recall_fscore_support(
            truth, predicted, labels=np.unique(truth), average="macro", zero_division=0
        )
        f1 = 2 * precision * recall / (precision + recall or 1)
        accuracy = float(np.mean(truth == predicted))
        return Row(
            table,
            self.name,
            model,
            components,
            cut,
            accuracy,
            precision,
            recall,
            f1,
            round(seconds, 2),
            model_bytes,
        )


def run_experiment(
    data: DataSet, size_px: int, baselines: Sequence[str], say: Callable[[str], None]
) -> Results:
    """Like the paper, it uses `event` and `empty` frames only."""
    data = data[data.labels != "cloudy"]
    by_night, by_frame = split_by_night(data), split_by_frame(data)
    trials = [
        Trial("by frame", data.labels, by_frame.test, np.arange(len(data))),
        Trial("by night", data.labels, by_night.test, data.nights),
    ]
    say(f"{len(data)} event and empty frames. The split {by_night.description}.")
    results = Results()
    for view_name in dict.fromkeys(recipe.view_name for recipe in PCA_RECIPES.values()):
        say(f"2DPCA on the {view_name} view")
        _try_view(view_name, data, size_px, trials, results)
    for architecture in baselines:
        say(f"Training {architecture}")
        results.rows += _try_baseline(
            architecture, data, min(size_px, BASELINES[architecture].input_px), trials
        )
    results.rows.sort(key=lambda row: (row.table, row.split))
    return results


def _try_view(
    view_name: str, data: DataSet, size_px: int, trials: list[Trial], results: Results
) -> None:
    recipes = {
        name: recipe for name, recipe in PCA_RECIPES.items() if recipe.view_name == view_name
    }
    view, view_s = next(iter(recipes.values())).view(size_px), 0.0

    def timed_matrices(prepared: Array) -> Array:
        nonlocal view_s
        started_s = time.perf_counter()
        matrices = view.matrices(prepared)
        view_s += time.perf_counter() - started_s
        return matrices

    matrices = data.stack(view.prepare, timed_matrices)
    for trial in trials:
        training = ~trial.test
        if view_name in SWEEPS:
            results.rows += _sweep(view_name, matrices, view_s, trial)
        for name, recipe in recipes.items():
            started_s = time.perf_counter() - view_s
            detector = recipe.detector().fit(
                matrices[training], trial.labels[training], trial.groups[training]
            )
            predicted = detector.predict(matrices[trial.test])
            seconds, size = (
                time.perf_counter() - started_s,
                weight_bytes(BubbleModel(view, detector)),
            )
            cut = float(
                detector.eigenvalues_[detector.components_].sum() / detector.eigenvalues_.sum()
            )
            results.rows.append(
                trial.row(3, name, predicted, seconds, size, len(detector.components_), cut)
            )
            results.detectors[trial.name, name] = detector


def _sweep(view_name: str, matrices: Array, view_s: float, trial: Trial) -> list[Row]:
    """Test scores at fixed numbers of components. They are shown, and choose nothing."""
    table, counts = SWEEPS[view_name]
    started_s = time.perf_counter() - view_s
    pca = TwoDPCA(max(counts)).fit(matrices[~trial.test])
    features = pca.transform(matrices)
    tested, references = features[trial.test], features[~trial.test]
    classes, reference_classes = np.unique(trial.labels[~trial.test], return_inverse=True)
    distance, rows = np.zeros((len(tested), len(references))), []
    for count in range(1, features.shape[2] + 1):
        distance += neighbours.component_distances(tested, references, count - 1)
        if count in counts:
            predicted = classes[
                neighbours.second_nearest(distance, reference_classes, len(classes)).argmin(1)
            ]
            cut = float(pca.eigenvalues_[:count].sum() / pca.eigenvalues_.sum())
            size = references[..., :count].nbytes + pca.axes_[:, :count].nbytes
            rows.append(
                trial.row(
                    table,
                    f"2dpca-{view_name}",
                    predicted,
                    time.perf_counter() - started_s,
                    size,
                    count,
                    cut,
                )
            )
    return rows


def _try_baseline(architecture: str, data: DataSet, size_px: int, trials: list[Trial]) -> list[Row]:
    models = [BaselineModel.untrained(architecture, size_px) for _ in trials]
    prepared, rows = data.stack(models[0].prepare), []
    for trial, model in zip(trials, models, strict=True):
        started_s, training = time.perf_counter(), ~trial.test
        model.fit(prepared[training], trial.labels[training], trial.groups[training])
        predicted = np.array(BUBBLES.classes)[model.predict(prepared[trial.test]).argmax(1)]
        rows.append(
            trial.row(
                3, architecture, predicted, time.perf_counter() - started_s, weight_bytes(model)
            )
        )
    return rows
