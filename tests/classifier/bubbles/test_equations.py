"""Each part against a plain transcription of the paper's equation."""

from collections import Counter

import numpy as np
import pytest
import skimage.transform
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from classifier.bubbles import neighbours
from classifier.bubbles.detector import BubbleDetector
from classifier.bubbles.radon import radon
from classifier.bubbles.ranking import ComponentRanker
from classifier.bubbles.transformers import Equalizer, RadonTransformer
from classifier.bubbles.twodpca import TwoDPCA
from tests.support.files import sky

RNG = np.random.default_rng(0)
IMAGES = RNG.normal(100, 1, (50, 7, 9)) * np.arange(1, 10)


def eq_12(one, other):
    return sum(np.linalg.norm(one[:, k] - other[:, k]) for k in range(one.shape[1]))


def planted(count, seed):
    """Columns 0 to 2 vary most and mean nothing; column 3 holds the class."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(["empty", "event"], count)
    matrices = rng.normal(size=(count, 4, 6)) * [30, 20, 10, 0.3, 0.2, 0.1]
    matrices[labels == "event", :, 3] += 2
    return matrices, labels


@pytest.mark.parametrize("batch_size", [1, 16, 100])
def test_covariance_and_projection_eq_10_and_11(batch_size):
    mean = IMAGES.mean(0)
    covariance = sum((image - mean).T @ (image - mean) for image in IMAGES) / len(IMAGES)
    axes = np.linalg.eigh(covariance)[1][:, ::-1][:, :3]
    pca = TwoDPCA(3, batch_size).fit(IMAGES)
    np.testing.assert_allclose(pca.covariance_, covariance, atol=1e-3)
    expected = np.array([image @ axes for image in IMAGES])
    signs = np.sign((axes * pca.axes_).sum(0))
    np.testing.assert_allclose(pca.transform(IMAGES) * signs, expected, atol=0.05)


@pytest.mark.parametrize("cut", [0.5, 0.95, 0.999])
def test_the_eigenvalue_cut_keeps_the_fewest_that_reach_it(cut):
    pca = TwoDPCA(cut).fit(IMAGES)
    shares, kept = pca.eigenvalues_ / pca.eigenvalues_.sum(), pca.axes_.shape[1]
    assert shares[: kept - 1].sum() < cut <= shares[:kept].sum()


def test_distance_eq_12():
    expected = [[eq_12(one, other) for other in IMAGES[5:]] for one in IMAGES[:5]]
    np.testing.assert_allclose(neighbours.distances(IMAGES[:5], IMAGES[5:]), expected, rtol=1e-5)


def test_the_likeliest_class_is_the_vote_of_three():
    classes = RNG.integers(3, size=30)
    distance = RNG.random((200, 30))
    shares = neighbours.vote_probabilities(neighbours.second_nearest(distance, classes, 3), 2.0)
    votes = [Counter(classes[row.argsort()[:3]]).most_common(1)[0] for row in distance]
    decided = [
        (winner, mine)
        for (winner, count), mine in zip(votes, shares.argmax(1), strict=True)
        if count > 1
    ]
    assert len(decided) > 100
    assert all(winner == mine for winner, mine in decided)


@pytest.mark.parametrize("size_px", [127, 128])
def test_radon_agrees_with_scikit_image(size_px):
    image = sky("event")[:size_px, :size_px].astype(float)
    expected = skimage.transform.radon(image, np.arange(0, 180, 5), circle=False)
    np.testing.assert_allclose(radon(image[None], 36)[0], expected, atol=1e-3 * expected.max())


def test_ranking_finds_the_component_that_matters():
    ranker = ComponentRanker().fit(*planted(200, 1))
    assert ranker.order_[0] == ranker.shares_.argmax() == 3
    assert sorted(ranker.order_) == list(range(6))
    assert ranker.shares_.sum() == pytest.approx(1)


def test_the_ranked_model_is_smaller_and_better_than_the_plain_one():
    plain = BubbleDetector(ranked=False).fit(*planted(200, 1))
    ranked = clone(plain).set_params(ranked=True).fit(*planted(200, 1))
    assert ranked.components_.tolist() == [3]
    assert ranked.score(*planted(200, 2)) > 0.98
    assert plain.score(*planted(200, 2)) < 0.8


def test_components_are_judged_on_other_nights():
    matrices, labels = planted(40, 3)
    shuffled = np.random.default_rng(0).permutation(labels)
    nights = np.repeat(np.arange(40), 5)
    by_frame = BubbleDetector().fit(matrices[nights], shuffled[nights])
    by_night = BubbleDetector().fit(matrices[nights], shuffled[nights], nights)
    assert by_frame.accuracy_by_count_.max() == 1
    assert by_night.accuracy_by_count_.max() < 0.8


def test_elimination_one_component_at_a_time():
    features, labels = planted(80, 4)
    left, dropped = list(range(6)), []
    while len(left) > 1:
        forest = RandomForestClassifier(20, random_state=0)
        forest.fit(np.array([matrix[:, left].ravel() for matrix in features]), labels)
        importance = [
            forest.feature_importances_[place :: len(left)].sum() for place in range(len(left))
        ]
        if not dropped:
            shares = importance
        dropped.insert(0, left.pop(int(np.argmin(importance))))
    ranker = ComponentRanker(trees=20, step=0).fit(features, labels)
    assert ranker.order_.tolist() == left + dropped
    np.testing.assert_allclose(ranker.shares_, shares)


@pytest.mark.parametrize("ranked", [False, True])
def test_the_sweep_keeps_the_smallest_of_the_most_accurate(ranked):
    (matrices, labels), nights = planted(45, 5), np.arange(45) // 3
    detector = BubbleDetector(ranked).fit(matrices, labels, nights)
    features = TwoDPCA(6).fit_transform(matrices)[:, :, detector.order_]

    def vote(i, count):
        others = np.flatnonzero(nights != nights[i])
        nearest = sorted(
            others, key=lambda j: eq_12(features[i, :, :count], features[j, :, :count])
        )
        return Counter(labels[nearest[:3]]).most_common(1)[0][0]

    accuracy = [
        balanced_accuracy_score(labels, [vote(i, count) for i in range(45)])
        for count in range(1, 7)
    ]
    np.testing.assert_allclose(detector.accuracy_by_count_, accuracy)
    assert len(detector.components_) == accuracy.index(max(accuracy)) + 1


@pytest.mark.parametrize("bits", [8, 16])
def test_equalization_eq_4_to_6(bits):
    levels = 2**bits
    image = (RNG.random((41, 41)) ** 3 * levels).astype(f"uint{bits}")
    histogram = np.bincount(image.ravel(), minlength=levels) / image.size
    expected = (np.cumsum(histogram) * (levels - 1))[image]
    [equalized] = Equalizer().fit_transform(image[None])
    assert equalized.dtype == image.dtype
    np.testing.assert_allclose(equalized, expected, atol=0.51)


def test_a_point_projects_to_the_distance_of_eq_7():
    image = np.zeros((1, 41, 41))
    image[0, 20 - 6, 20 + 13] = 1  # x = 13, y = 6
    [sinogram] = RadonTransformer().fit_transform(image)
    theta = np.radians(np.arange(180))
    rho = sinogram.argmax(0) - len(sinogram) // 2
    np.testing.assert_allclose(rho, 13 * np.cos(theta) + 6 * np.sin(theta), atol=0.75)


def test_the_steps_make_a_scikit_learn_pipeline():
    labels = np.array(["event", "empty"] * 6)
    frames = np.stack(
        [
            sky(label)[::4, ::4] + RNG.integers(50, size=(32, 32), dtype=np.uint16)
            for label in labels
        ]
    )
    pipeline = make_pipeline(Equalizer(), RadonTransformer(30), BubbleDetector(max_components=4))
    assert cross_val_score(pipeline, frames, labels, cv=2).tolist() == [1, 1]
