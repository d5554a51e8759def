"""Frames -> predictions, and a reel of their previews and keogram cuts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import numpy as np
import safetensors.numpy

from classifier.common.arrays import Array
from classifier.models.interface import Model, explain_all, load_model
from classifier.nights.keogram import zenith_cuts
from classifier.sky import previews
from classifier.sky.contrast import to_grey
from classifier.sky.horizon import above_horizon
from classifier.sky.lens import Lens
from classifier.sky.quality import is_corrupt
from webapp.archive.models import Frame, Night, Prediction, Reel
from webapp.archive.pixels import with_pixels
from webapp.jobs.models import Job
from webapp.storage import blobs
from webapp.training.models import ModelVersion
from worker.steps import Save


@lru_cache(maxsize=3)
def loaded_model(sha256: str) -> Model:
    return load_model(blobs.read_bytes(sha256))


@dataclass
class NewReel:
    night: Night
    jpegs: dict[int, bytes] = field(default_factory=dict)
    cuts: list[Array] = field(default_factory=list)
    corrupt_ids: list[int] = field(default_factory=list)

    def add(self, frame: Frame, pixels: Array, grey: Array) -> None:
        night, small = self.night, previews.reduced(grey)
        sky = night.disc.inner(night.sky_share)
        small_sky = sky.scaled(1 / previews.reduction(grey.shape))
        self.jpegs[frame.pk] = previews.preview(pixels, small, sky)
        self.cuts.append(zenith_cuts(small, Lens(small_sky, 90, night.north_deg, night.mirrored)))
        if is_corrupt(grey, sky):
            self.corrupt_ids.append(frame.pk)

    def store(self) -> Reel:
        cuts = {"frame_ids": np.array(list(self.jpegs)), "cuts": np.stack(self.cuts)}
        return Reel(
            night=self.night,
            cuts=blobs.store_bytes(safetensors.numpy.save(cuts)),
            previews=blobs.store_bytes(previews.pack_reel(self.jpegs)),
        )


def run(job: Job) -> Save:
    night = Night.objects.select_related("camera").get(jobs=job)
    version = ModelVersion.objects.get(job=job)
    model = loaded_model(version.sha256)
    frames = night.frames.filter(pk__in=job.items).order_by("time")
    predicted_ids = set(frames.filter(predictions__model=version).values_list("pk", flat=True))
    new_reel = NewReel(night)
    new_frames: list[Frame] = []

    def unclassified(pictures: Iterable[tuple[Frame, Array]]) -> Iterator[Array]:
        for frame, pixels in pictures:
            grey = to_grey(pixels)
            if frame.reel_id is None:
                new_reel.add(frame, pixels, grey)
            if frame.pk not in predicted_ids:
                new_frames.append(frame)
                yield above_horizon(grey, night.disc, night.sky_share)[0]

    loaded = list(frames)
    answers = list(
        explain_all(
            model,
            unclassified(with_pixels(loaded)),
            night.disc.inner(night.sky_share),
            moon_altitudes_deg=(frame.moon_altitude_deg for frame in new_frames),
        )
    )
    predictions = [
        Prediction(
            frame_id=frame.pk,
            model=version,
            # Without the empty parts: there is one of these for every frame.
            explanation={name: value for name, value in vars(explanation).items() if value},
            **vars(night.camera.task.verdict(output, frame.moon_altitude_deg)),
        )
        for frame, (output, explanation) in zip(new_frames, answers, strict=True)
    ]
    reel = new_reel.store() if new_reel.cuts else None

    def save() -> None:
        Night.objects.select_for_update(no_key=True).get(pk=night.pk)
        # Meanwhile a frame may have been given another night, another time or a better file.
        as_read = set(map(_identity, loaded))
        unchanged_ids = {frame.pk for frame in frames.all() if _identity(frame) in as_read}
        Prediction.objects.bulk_create(
            (p for p in predictions if p.frame_id in unchanged_ids),
            ignore_conflicts=True,  # a frame that left and came back can be in two jobs
        )
        if reel:
            reel.save()
            pictured = frames.filter(pk__in=unchanged_ids & new_reel.jpegs.keys())
            pictured.update(reel=reel, corrupt=False)
            pictured.filter(pk__in=new_reel.corrupt_ids).update(corrupt=True)

    return save


def _identity(frame: Frame) -> tuple[int, datetime, int, int]:
    return frame.pk, frame.time, frame.source_id, frame.index
