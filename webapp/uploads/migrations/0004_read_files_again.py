"""Queue every stored file that may have been misread, so that workers read it again."""

from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Q, Subquery

JOB_FILES = 128
# Files of these formats were read rightly if they were read without a problem.
ALWAYS_RIGHT = Q(name__iregex=r"\.(pgm(\.gz|\.bz2)?|h5|hdf5|cdf)$")


def describe_files(apps: Any, schema_editor: Any) -> None:
    files = apps.get_model("uploads", "UploadedFile").objects
    sources, frames, labels = (
        apps.get_model("archive", name).objects for name in ("SourceFile", "Frame", "Label")
    )
    own_frames = frames.filter(source=OuterRef("source"), night__uploads=OuterRef("upload"))
    files.filter(camera=None, state__in=["added", "problem"]).update(
        camera=Subquery(own_frames.values("night__camera")[:1]),
        night=Subquery(own_frames.values("night")[:1]),
    )
    placed = files.exclude(camera=None)
    placed.filter(state="problem", reason__contains="clock change").update(cause="clock change")
    # A change of clock refused the files of a sender who had left the station, and lost their nights.
    lost = Q(state="problem", reason__contains="someone else's station")
    in_a_night = Q(night__isnull=False) | Q(state="added")
    placed.filter(in_a_night | lost | Q(cause="clock change")).update(accepted=True)

    sound = files.filter(state__in=["added", "duplicate"]).exclude(
        archive__in=broken_archives(files)
    )
    sources.filter(pk__in=sound.values("source")).update(whole=True)
    cameras = placed.filter(source=OuterRef("source")).values("camera")
    labels.filter(frame=None).update(camera=Subquery(cameras[:1]))


def broken_archives(files: Any) -> Any:
    """Those with a problem of their own, or with one in an archive inside them."""
    faulty_inside = Q(members__state="problem", members__source=None)
    return files.filter(Q(state="problem", members__isnull=False) | faulty_inside).values("pk")


def queue_readings(apps: Any, schema_editor: Any) -> None:
    files, jobs = (apps.get_model(n).objects for n in ("uploads.UploadedFile", "jobs.Job"))
    nights, frames = (apps.get_model("archive", name).objects for name in ("Night", "Frame"))

    def queue(chosen: Any, night: Any, job_files: int = JOB_FILES) -> None:
        ids = list(chosen.exclude(source=None).order_by("name").values_list("pk", flat=True))
        for start in range(0, len(ids), job_files):
            key = f"reread from file {ids[start]} for night {night and night.pk} on upgrading"
            jobs.create(key=key, kind="reread", night=night, items=ids[start : start + job_files])

    queue(files.filter(pk__in=broken_archives(files)), None, job_files=1)
    # Some frames of a whole file may have lost their place to those of a damaged one.
    beside_damage = Q(night__in=frames.filter(source__whole=False).values("night"))
    rightly_read = ALWAYS_RIGHT & Q(state="added", source__whole=True) & ~beside_damage
    doubtful = files.filter(accepted=True).exclude(rightly_read).exclude(state="waiting")
    for night in nights.filter(pk__in=doubtful.values("night")):
        own = doubtful.filter(night=night)
        awaiting = frames.filter(night__camera=night.camera_id, source__in=own.values("source"))
        awaiting.update(awaits_reading=F("pk"))
        nights.filter(pk=night.pk).update(revision=F("revision") + 1)
        queue(own, night)
    queue(doubtful.filter(night=None, reason__contains="someone else's station"), None)


class Migration(migrations.Migration):
    dependencies = [
        ("uploads", "0003_rereading_and_guests"),
        ("archive", "0007_correct_orientations"),
        ("jobs", "0003_rereading_and_guests"),
    ]
    operations = [migrations.RunPython(describe_files), migrations.RunPython(queue_readings)]
