"""A night's frames -> its frame size, its disc, and the jobs that will classify it."""

from django.db.models import Count

from classifier.sky.disc import Disc
from classifier.sky.disc_finding import find_disc
from webapp.archive.models import Night, Prediction
from webapp.archive.pixels import with_pixels
from webapp.jobs import ledger
from webapp.jobs.models import Job, Queue
from webapp.training.models import ModelVersion
from worker.steps import Save

SAMPLE_FRAMES = 12
JOB_FRAMES = 240
# Late files move the disc a little. Models are trained to ignore that much.
SAME_DISC_WITHIN = 0.03


def run(job: Job) -> Save:
    night = Night.objects.select_related("camera").get(jobs=job)
    size_before = night.height_px, night.width_px
    night.height_px, night.width_px = _usual_size(night)
    disc = _find_disc(night)
    resized = size_before != (night.height_px, night.width_px)
    starts_over = resized or disc.mismatch(night.disc) > SAME_DISC_WITHIN

    def save() -> None:
        if starts_over:
            night.disc_x_px, night.disc_y_px, night.disc_radius_px = (
                disc.x_px,
                disc.y_px,
                disc.radius_px,
            )
            Prediction.objects.filter(frame__night=night).delete()
            night.keogram_pieces.all().delete()
        # Pinned, so that activating another model cannot leave a night half of each.
        night.model = night.model or ModelVersion.objects.get(
            task=night.camera.task_name, active=True
        )
        night.surveyed_revision = night.revision
        disc_fields = ["height_px", "width_px", "disc_x_px", "disc_y_px", "disc_radius_px"]
        night.save(update_fields=[*disc_fields, "model", "surveyed_revision"])
        _queue_classifying(night)

    return save


def _usual_size(night: Night) -> tuple[int, int]:
    """The commonest; but full-size frames beat their previews even if a few are missing."""
    counts = night.frames.values_list("height_px", "width_px").annotate(frames=Count("pk"))
    most = max(frames for _, _, frames in counts)
    return max((height, width) for height, width, frames in counts if frames >= 0.9 * most)


def _find_disc(night: Night) -> Disc:
    ids = list(night.sky_frames().values_list("pk", flat=True))
    spread = {ids[(2 * i + 1) * len(ids) // (2 * SAMPLE_FRAMES)] for i in range(SAMPLE_FRAMES)}
    return find_disc(pixels for _, pixels in with_pixels(night.sky_frames().filter(pk__in=spread)))


def _queue_classifying(night: Night) -> None:
    ids = list(
        night.sky_frames().exclude(predictions__model=night.model).values_list("pk", flat=True)
    )
    for start in range(0, len(ids), JOB_FRAMES):
        ledger.enqueue(
            Job.Kind.CLASSIFY,
            f"night {night.pk} revision {night.revision} from frame {ids[start]}",
            queue=Queue.GPU,
            night=night,
            model=night.model,
            items=ids[start : start + JOB_FRAMES],
        )
