"""How far an upload has got."""

from dataclasses import dataclass

from django.db.models import Count, Q

from webapp.archive.models import Frame, Night
from webapp.jobs.models import Job, JobQuerySet
from webapp.uploads.models import Upload, UploadedFile


@dataclass(frozen=True)
class Progress:
    busy: bool
    stage: str
    done: int
    total: int

    def __str__(self) -> str:
        return f"{self.stage}: {self.done:,} of {self.total:,}"


def jobs_of(upload: Upload) -> JobQuerySet:
    """Return the upload's own jobs, and those of the nights that it adds to."""
    return Job.objects.filter(Q(upload=upload) | Q(night__in=upload.nights.all()))


def progress_of(upload: Upload) -> Progress:
    # Asked in the order that work flows, so that nothing slips between two questions.
    if upload.jobs.open().exists():
        read = upload.files.exclude(state=UploadedFile.State.WAITING).count()
        return Progress(True, "Reading files", read, upload.files.count())
    nights = Night.objects.filter(uploads=upload)
    failed = Job.objects.filter(state=Job.State.FAILED, night__in=nights)
    busy = nights.unsettled().exclude(jobs__in=failed).exists() or jobs_of(upload).open().exists()
    counts = Frame.objects.filter(night__in=nights).aggregate(seen=Count("reel"), all=Count("pk"))
    return Progress(busy, "Classifying frames", counts["seen"], counts["all"])
