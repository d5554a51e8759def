"""Frames decide their labels together."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.aurora.task import AURORA
from classifier.bubbles.task import BUBBLES
from classifier.nights.together import decide_together

CADENCES_S = [3, 12, 60, 111, 254, 600]
QUIET = {AURORA: "no-aurora", BUBBLES: "empty"}
EVENT = {AURORA: "arc", BUBBLES: "event"}
each_task = pytest.mark.parametrize("task", QUIET, ids=lambda task: task.name)
each_cadence = pytest.mark.parametrize("cadence_s", CADENCES_S)
quickly = settings(deadline=None, max_examples=50)


def said(task, shares, moon_altitude_deg=None):
    """Every class that is not named keeps a slight chance."""
    row = np.array([shares.get(name, 0.001) for name in task.classes])
    return task.verdict(row, moon_altitude_deg)


def leaning(task, event_share):
    return said(task, {EVENT[task]: event_share, QUIET[task]: 1 - event_share})


def decide(task, times_s, own, corrupt=None):
    corrupt = corrupt or [False] * len(own)
    return decide_together(list(times_s), own, corrupt, task, task.thresholds)


def labels(task, cadence_s, own):
    return [verdict.label for verdict in decide(task, cadence_s * np.arange(len(own)), own)]


@st.composite
def nights(draw):
    """Returns the arguments of `decide`. The night has runs of several cadences, and gaps."""
    task = draw(st.sampled_from([*QUIET]))
    runs = st.tuples(st.sampled_from([*CADENCES_S, 4000]), st.integers(1, 15))
    intervals_s = [s for s, count in draw(st.lists(runs, max_size=4)) for _ in range(count)]
    rng, count = np.random.default_rng(draw(st.integers(0, 2**32))), len(intervals_s) + 1
    shares = rng.dirichlet(np.full(len(task.classes), draw(st.sampled_from([0.1, 3]))), count)
    corrupt = (rng.random(count) < 0.15).tolist()
    return task, np.cumsum([0.0, *intervals_s]), list(map(task.verdict, shares)), corrupt


@quickly
@given(nights())
def test_time_may_run_either_way(night):
    task, times_s, own, corrupt = night
    assert decide(task, -times_s[::-1], own[::-1], corrupt[::-1])[::-1] == decide(*night)


@quickly
@given(nights())
def test_a_corrupt_frame_neither_gives_nor_takes(night):
    task, times_s, own, corrupt = night
    other = [leaning(task, 1) if bad else v for v, bad in zip(own, corrupt, strict=True)]
    before, after = decide(*night), decide(task, times_s, other, corrupt)
    for place, bad in enumerate(corrupt):
        assert after[place] == (other if bad else before)[place]


@quickly
@given(nights(), st.sampled_from([0.001, 0.999]))
def test_nothing_passes_across_a_gap(night, share):
    task, times_s, own, corrupt = night
    # Fifty frames at 3 s are followed by a gap, though it is shorter than the longest cadence.
    times_s = [*(3.0 * np.arange(-150, -100)), *(3.0 * np.arange(10)), *(30 + times_s)]
    own, corrupt = [leaning(task, 0.45)] * 10 + own, [False] * 60 + corrupt
    one, other = (
        decide(task, times_s, [leaning(task, earlier)] * 50 + own, corrupt)[50:]
        for earlier in (share, 0.6)
    )
    assert one == other


@quickly
@given(nights())
def test_each_verdict_is_whole_and_revives_no_class(night):
    for own, joint in zip(night[2], decide(*night), strict=True):
        shares = joint.probabilities
        assert sum(shares.values()) == pytest.approx(1, abs=1e-3)
        assert joint.confidence == shares[joint.label] == max(shares.values())
        assert not any(shares[name] for name in shares if not own.probabilities[name])


@each_task
def test_samples_decide_alone(task):
    own = [leaning(task, share) for share in (0.99, 0.99, 0.45, 0.99, 0.99)]
    assert decide(task, 1.1 * 60 * task.thresholds.longest_cadence_min * np.arange(5), own) == own


@each_task
@each_cadence
def test_a_doubtful_frame_follows_its_neighbours(task, cadence_s):
    own = [leaning(task, share) for share in [0.9] * 5 + [0.4] + [0.9] * 5]
    assert labels(task, cadence_s, own) == [EVENT[task]] * 11


@each_task
@each_cadence
def test_three_confident_frames_are_a_short_event(task, cadence_s):
    quiet = [leaning(task, 0.001)] * 100
    own = [*quiet, *[leaning(task, 0.95)] * 3, *quiet]
    assert labels(task, cadence_s, own) == [verdict.label for verdict in own]


def test_a_short_aurora_may_be_of_doubtful_form():
    quiet = [leaning(AURORA, 0.001)] * 100
    aurora = said(AURORA, {"arc": 0.35, "diffuse": 0.3, "discrete": 0.3, "no-aurora": 0.05})
    assert labels(AURORA, 3, [*quiet, *[aurora] * 3, *quiet]).count("arc") == 3


def test_many_doubtful_frames_make_no_certainty():
    own = [leaning(BUBBLES, 0.6)] * 100
    assert decide(BUBBLES, 60.0 * np.arange(100), own)[50].confidence == own[0].confidence


def test_the_moon_does_not_come_back_once_it_is_down():
    shares = {"moon": 0.99, "cloudy": 0.006, "no-aurora": 0.004}
    own = [said(AURORA, shares, -4)] * 50 + [said(AURORA, shares, -6)]
    assert labels(AURORA, 3, own) == ["moon"] * 50 + ["cloudy"]


@each_task
@each_cadence
def test_noisy_frames_keep_the_share_of_events(task, cadence_s):
    rng = np.random.default_rng(0)
    truth = np.repeat([False, True] * 20, np.tile([40, 10], 20))
    shares = 1 / (1 + np.exp(-np.where(truth, 3, -3) - rng.normal(0, 2, len(truth))))
    own = [leaning(task, share) for share in shares]
    alone = np.array([verdict.label for verdict in own]) == EVENT[task]
    together = np.array(labels(task, cadence_s, own)) == EVENT[task]
    assert together.mean() == pytest.approx(0.2, abs=0.015)
    assert (together != truth).sum() < (alone != truth).sum() / 2
