"""Choosing frames to review, and measuring a model's accuracy on the random ones among them."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from django.db.models import Exists, Max, OuterRef, QuerySet

from classifier.models.seen_nights import SeenNights
from classifier.tasks import OR
from classifier.training.label_tables import UNSURE
from webapp.archive.models import Camera, Frame, Label
from webapp.review.models import Sample
from webapp.training import registry, suspect_labels
from webapp.training.models import ModelVersion

RANDOM_FRAMES, DOUBTFUL_FRAMES = 8, 16
LONGEST_SAMPLE = 1000
CAUGHT_UP_FRAMES = 50


@dataclass(frozen=True)
class Accuracy:
    model: ModelVersion
    right: int
    frames: int
    unsure: int
    behind: bool  # The sample does not yet represent the newest frames.

    @property
    def rate(self) -> tuple[float, float, float]:
        """Return the share of frames that are right, and the ends of its 95% interval.

        Wilson's interval applies because these frames are drawn independently of each other.
        """
        from scipy.stats import binomtest  # slow to import, and few pages need it

        interval = binomtest(self.right, self.frames).proportion_ci(method="wilson")
        return self.right / self.frames, float(interval.low), float(interval.high)


def next_frames(camera: Camera) -> list[Frame]:
    """Choose the next frames to review: some at random, and some that the model doubts.

    They are shuffled, so that a reviewer cannot tell which are the random ones.
    """
    unlabelled = _reviewable_frames(camera).filter(~_is_answered()).select_related("night")
    drawn = list(unlabelled.order_by("sample_key")[:RANDOM_FRAMES])
    doubtful = unlabelled.exclude(pk__in=[frame.pk for frame in drawn]).order_by("confidence")
    # Frames of one night are much alike, so each night gets one turn before any gets two.
    turns: Counter[int] = Counter()
    ranked = []
    for frame in doubtful[: 50 * DOUBTFUL_FRAMES]:
        ranked.append((turns[frame.night_id], frame))
        turns[frame.night_id] += 1
    ranked.sort(key=lambda pair: pair[0])
    frames = drawn + [frame for _, frame in ranked[:DOUBTFUL_FRAMES]]
    return random.sample(frames, len(frames))


def accuracy(camera: Camera) -> Accuracy:
    """Measure the camera's present model, on nights that it classified but was not trained on."""
    model, frames = registry.model_for(camera), _reviewable_frames(camera)
    newest = frames.aggregate(newest=Max("pk"))["newest"] or 0
    sample, _ = Sample.objects.get_or_create({"last_frame_id": newest}, camera=camera)
    answered, of_all = _answered(frames.filter(pk__lte=sample.last_frame_id)), _answered(frames)
    if len(of_all) >= min(len(answered), CAUGHT_UP_FRAMES):
        answered, sample.last_frame_id = of_all, newest
        sample.save()
    trained_on = SeenNights(model.training_nights).includes
    fair = [
        row
        for row in answered
        if row.night__summary__model == model.pk
        and not trained_on(row.source__name, str(row.night__date))
    ]
    sure = [row for row in fair if row.review__name != UNSURE]
    right = sum(row.predicted in row.review__name.split(OR) for row in sure)
    return Accuracy(model, right, len(sure), len(fair) - len(sure), sample.last_frame_id < newest)


def _reviewable_frames(camera: Camera) -> QuerySet[Frame]:
    """Return the camera's counted frames, except twilight and corrupt ones.

    Only these frames' labels affect a statistic.
    """
    return Frame.objects.filter(night__camera=camera).exclude(sky__in=["", "twilight", "corrupt"])


def _answered(frames: QuerySet[Frame]) -> list[Any]:
    """Return the frames in random order, up to the first that has no label.

    Stopping there means that nobody can choose which frames count.
    """
    columns = ("review__name", "predicted", "source__name", "night__date", "night__summary__model")
    in_order = frames.annotate(answered=_is_answered()).order_by("sample_key")
    rows = in_order.values_list(*columns, "answered", named=True)[:LONGEST_SAMPLE]
    return list(takewhile(lambda row: row.answered, rows))


def _is_answered() -> Exists:
    """Match the frames that have a label, unless that label may be an imported prediction."""
    return Exists(Label.objects.filter(~suspect_labels.is_suspect(), frame=OuterRef("pk")))
