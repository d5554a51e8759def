"""Letting a night's frames decide their labels together, so that labels do not flicker.

A Markov chain cuts the night into runs of one class, and each frame then takes the mean
probabilities of the frames near it in its run. The chain's own probabilities are not used. It takes
every frame for fresh evidence, though a model makes the same mistake on frames that look alike, so
it would turn a hundred doubtful frames into a certainty.
"""

from collections.abc import Sequence

import numpy as np

from classifier.common.arrays import Array
from classifier.nights.coverage import JITTER, reaches_next
from classifier.tasks import Task, Thresholds, Verdict

# However fast the camera, keeping a class is at most this many times as likely as changing to a
# given other. A short event pays these odds twice, and three frames at 0.95 outweigh that.
MAX_ODDS_OF_STAYING = 60.0
PARTS = 10_000  # a verdict's probabilities have four decimals


def decide_together(
    times_s: Sequence[float],
    own: Sequence[Verdict],
    corrupt: Sequence[bool],
    task: Task,
    thresholds: Thresholds,
) -> list[Verdict]:
    """Return the verdicts of a whole night's frames, which are in time order.

    Nothing passes across a gap, and a corrupt frame neither gives nor takes. A class to which a
    frame gives no chance, as under the Moon rule, stays ruled out.
    """
    verdicts, classes = list(own), task.classes
    sound = np.flatnonzero(~np.array(corrupt, bool))
    if len(sound) < 2:
        return verdicts
    all_s = np.array(times_s, float)
    gaps_before = np.append(0, np.cumsum(~reaches_next(all_s, thresholds.longest_cadence_min * 60)))
    sound_s, unbroken = all_s[sound], np.diff(gaps_before[sound]) == 0
    shares = np.array([[own[i].probabilities[name] for name in classes] for i in sound.tolist()])

    steady_s = task.steady_min * 60
    # A second chain asks only whether there is an event. Otherwise frames that are sure of aurora,
    # but not of its form, would lose to quiet neighbours.
    questions = np.stack([shares, _event_or_not(shares, task)], axis=1)
    answers = _likeliest(questions, np.exp(-np.diff(sound_s) / steady_s) * unbroken)
    runs = np.append(0, np.cumsum(~unbroken | np.diff(answers, axis=0).any(1)))

    reach_s = steady_s * (1 + JITTER)
    first = np.maximum(sound_s.searchsorted(sound_s - reach_s), runs.searchsorted(runs))
    stop = np.minimum(
        sound_s.searchsorted(sound_s + reach_s, "right"), runs.searchsorted(runs, "right")
    )
    # Whole numbers add up exactly, so no frame's mean depends on how many frames came before.
    totals = np.cumsum(np.vstack([np.zeros(len(classes)), np.rint(shares * PARTS)]), axis=0)
    pooled = (totals[stop] - totals[first]) * (shares > 0)
    means = (pooled / pooled.sum(1, keepdims=True)).round(4)

    helped = stop - first > 1
    rows = sound[helped].tolist(), pooled[helped].argmax(1).tolist(), means[helped].tolist()
    for place, best, row in zip(*rows, strict=True):
        verdicts[place] = Verdict(classes[best], row[best], dict(zip(classes, row, strict=True)))
    return verdicts


def _event_or_not(shares: Array, task: Task) -> Array:
    """Gather the probabilities into the first two columns, and leave the others at zero."""
    is_event = np.isin(task.classes, list(task.event_classes))
    gathered: Array = shares @ np.eye(len(is_event))[is_event.astype(int)]
    return gathered


def _likeliest(shares: Array, persistence: Array) -> Array:
    """Return each frame's likeliest state given all the frames, by the forward-backward method.

    `shares` is (frames, chains, states). From one frame to the next, a chain keeps its state with
    the chance `persistence`, and otherwise draws any state afresh.
    """
    count = shares.shape[-1]
    kept = np.minimum(persistence, (MAX_ODDS_OF_STAYING - 1) / (MAX_ODDS_OF_STAYING - 1 + count))
    # The two passes mirror each other, so one loop makes both.
    evidence = np.stack([shares, shares[::-1]], axis=1)
    kept = np.stack([kept, kept[::-1]], axis=1)[..., None, None]
    fresh, expected, ones = (1 - kept) / count, np.ones_like(evidence), np.ones((count, 1))
    for step in range(len(shares) - 1):
        belief = expected[step] * evidence[step]
        expected[step + 1] = belief * (kept[step] / (belief @ ones)) + fresh[step]
    likeliest: Array = (expected[:, 0] * expected[::-1, 1] * shares).argmax(-1)
    return likeliest
