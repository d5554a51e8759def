"""Surveying a night, saving its geometry, and queueing the jobs that will classify it."""

import math
from dataclasses import astuple, replace
from datetime import timedelta

from django.db.models import Count, Max, Q

from classifier.pipeline.survey import Geometry, sample_of, survey, usual_size
from webapp.archive import deletion
from webapp.archive.models import Highlight, Label, Night, Prediction
from webapp.archive.pixels import with_pixels
from webapp.jobs import ledger, workers
from webapp.jobs.models import Job
from webapp.review.models import Removal
from webapp.training import registry
from worker.steps import Save

JOB_FRAMES = 240
SMALLEST_SHARED_FRAMES = 64
# Late files move the disc a little, and the night is then classified again, so that their order
# cannot matter. A live night would never catch up; models are trained to ignore this much.
SAME_DISC_WITHIN, SAME_LIVE_DISC_WITHIN = 1e-6, 0.03

# A change to SEEN makes the predictions stale. A change to either makes the reels stale.
SEEN = ("height_px", "width_px", "disc_x_px", "disc_y_px", "disc_radius_px", "sky_share")
COMPASS = ("north_deg", "mirrored")


def run(job: Job) -> Save:
    before, night = (Night.objects.select_related("camera").get(jobs=job) for _ in range(2))
    if not night.frames.exists():  # a change of clock has moved them all
        return lambda: deletion.delete_if_empty(night)
    geometry = _surveyed(night, before)
    night.disc_x_px, night.disc_y_px, night.disc_radius_px = astuple(geometry.disc)
    night.sky_share, lens = geometry.sky_share, geometry.lens
    night.north_deg, night.mirrored = (lens.north_deg, lens.mirrored) if lens else (0, False)
    changed = {name for name in SEEN + COMPASS if getattr(night, name) != getattr(before, name)}

    def save() -> None:
        current = Night.objects.select_for_update(no_key=True).get(pk=night.pk)
        if changed & set(SEEN):
            Prediction.objects.filter(frame__night=night).delete()
        deletion.delete_reels(night.reels.all() if changed else night.reels.filter(frames=None))
        # Pinned, so that activating another model cannot leave a night half of each.
        if current.awaits_model or not current.model_id:
            night.model, night.awaits_model = registry.model_for(current.camera), False
        night.surveyed_revision = night.revision
        night.save(update_fields=[*changed, "model", "awaits_model", "surveyed_revision"])
        _carry_labels(night)
        _queue_classifying(night)

    return save


def _surveyed(night: Night, before: Night) -> Geometry:
    """Set the night's frame size, and find its geometry. A disc that has barely moved stays."""
    sizes = night.frames.values_list("height_px", "width_px").annotate(Max("bits"), Count("pk"))
    night.height_px, night.width_px = size_px = usual_size(sizes)
    setup = night.setup()
    optics = setup.optics(setup.disc(*size_px))
    sample_ids = sample_of(list(night.sky_frames().values_list("pk", flat=True)))
    sample = with_pixels(night.sky_frames().filter(pk__in=sample_ids))
    geometry = survey((pixels for _, pixels in sample), optics)
    if optics.disc or size_px != (before.height_px, before.width_px):
        return geometry
    live = night.uploads.exclude(feed="").exists()
    moved = geometry.disc.mismatch(before.disc) > (
        SAME_LIVE_DISC_WITHIN if live else SAME_DISC_WITHIN
    )
    return geometry if moved else replace(geometry, disc=before.disc)


def _carry_labels(night: Night) -> None:
    """Move what people did to frames that are set aside for their size to the copies that count."""
    touched = Q(review__isnull=False) | Q(removal__isnull=False) | Q(highlight__pinned=True)
    for odd in night.odd_frames().filter(touched):
        second = odd.time.replace(microsecond=0)
        during = night.sky_frames().filter(time__gte=second, time__lt=second + timedelta(seconds=1))
        if len(during) != 1:
            continue
        copy = during[0]
        if not hasattr(copy, "review") and not hasattr(copy, "removal"):
            Label.objects.filter(frame=odd).update(frame=copy, source=copy.source, index=copy.index)
            Removal.objects.filter(frame=odd).update(frame=copy)
        if (pins := Highlight.objects.filter(frame=odd, pinned=True)).exists():
            Highlight.objects.filter(frame=copy).delete()
            pins.update(frame=copy)


def _queue_classifying(night: Night) -> None:
    unseen = night.sky_frames().filter(Q(reel=None) | ~Q(predictions__model=night.model))
    ids = list(unseen.values_list("pk", flat=True))
    # Jobs of equal size, and two at least, so that a short night keeps two workers busy.
    jobs = max(math.ceil(len(ids) / JOB_FRAMES), 1 + (len(ids) >= SMALLEST_SHARED_FRAMES))
    size = math.ceil(len(ids) / jobs) or 1
    queue = workers.inference_queue()
    for start in range(0, len(ids), size):
        ledger.enqueue(
            Job.Kind.CLASSIFY,
            f"night {night.pk} revision {night.revision} from frame {ids[start]}",
            queue=queue,
            night=night,
            model=night.model,
            items=ids[start : start + size],
        )
