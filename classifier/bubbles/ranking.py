"""Which components tell the classes apart: recursive elimination with a random forest."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier

from classifier.common.arrays import Array


class ComponentRanker(BaseEstimator):
    """Fits a forest to the flattened features, drops the least used components, and repeats.

    A component's importance is the sum over its m features. Each round drops `step` of those
    left, and at least one. After fitting, `order_` lists the components best first, and
    `shares_` gives each one's share of the importance in the first forest, which saw them all.
    """

    def __init__(self, trees: int = 60, step: float = 0.25, random_state: int = 0) -> None:
        self.trees = trees
        self.step = step
        self.random_state = random_state

    def fit(self, features: Array, labels: Array, weights: Array | None = None) -> Self:
        """Rank the d components of `features`, which is (M, m, d)."""
        left = np.arange(features.shape[2])
        importance = self.shares_ = self._importance(features, labels, weights)
        dropped: list[int] = []
        while len(left) > 1:
            weakest = np.argsort(importance, kind="stable")[: max(1, int(self.step * len(left)))]
            dropped += left[weakest].tolist()
            left = np.delete(left, weakest)
            if len(left) > 1:
                importance = self._importance(features[:, :, left], labels, weights)
        self.order_ = np.array([*left, *reversed(dropped)])
        return self

    def _importance(self, features: Array, labels: Array, weights: Array | None) -> Array:
        forest = RandomForestClassifier(self.trees, random_state=self.random_state, n_jobs=-1)
        forest.fit(features.reshape(len(features), -1), labels, weights)
        return np.asarray(forest.feature_importances_.reshape(features.shape[1:]).sum(0))
