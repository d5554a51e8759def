"""Frames -> predictions, and their part of the keogram."""

from functools import lru_cache

import numpy as np
import safetensors.numpy

from classifier.models import Model, load_model
from classifier.nights.keogram import zenith_cuts
from classifier.sky.contrast import to_grey
from classifier.sky.quality import is_corrupt
from webapp import blobs
from webapp.archive.models import Frame, Night, Prediction
from webapp.archive.pixels import with_pixels
from webapp.jobs.models import Job
from webapp.training.models import ModelVersion
from worker.steps import Save


@lru_cache(maxsize=3)
def loaded_model(sha256: str) -> Model:
    return load_model(blobs.read_bytes(sha256))


def run(job: Job) -> Save:
    night = Night.objects.select_related("camera").get(jobs=job)
    version = ModelVersion.objects.get(job=job)
    model = loaded_model(version.sha256)
    frames, prepared, cuts, corrupt_ids = [], [], [], []
    for frame, pixels in with_pixels(night.sky_frames().filter(pk__in=job.items)):
        grey = to_grey(pixels)
        frames.append(frame)
        prepared.append(model.prepare(grey, night.disc))
        cuts.append(zenith_cuts(grey, night.disc))
        if is_corrupt(grey, night.disc):
            corrupt_ids.append(frame.pk)
    if not frames:  # better copies have replaced them all
        return lambda: None
    predictions = [
        Prediction(
            frame=frame,
            model=version,
            # Without the empty parts: there is one of these for every frame.
            explanation={name: value for name, value in vars(explanation).items() if value},
            **vars(night.camera.task.verdict(output, frame.moon_altitude_deg)),
        )
        for frame, output, explanation in zip(
            frames, *model.explain(np.stack(prepared)), strict=True
        )
    ]
    piece = {"frame_ids": np.array([frame.pk for frame in frames]), "cuts": np.stack(cuts)}
    piece_sha256 = blobs.store_bytes(safetensors.numpy.save(piece))

    def save() -> None:
        Prediction.objects.bulk_create(predictions)
        Frame.objects.filter(pk__in=job.items, corrupt=True).update(corrupt=False)
        Frame.objects.filter(pk__in=corrupt_ids).update(corrupt=True)
        night.keogram_pieces.create(sha256=piece_sha256)
        # Their events may now run on into this night.
        Night.objects.filter(pk__in=night.adjoining_ids()).mark_changed()

    return save
