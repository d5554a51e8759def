"""Taking files in, from a browser or from the shell."""

import tempfile
from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from webapp import blobs
from webapp.archive.models import SourceFile
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.uploads.models import Upload, UploadedFile

MAX_FILE_BYTES = 8 << 30
MAX_NAME_LENGTH = 600
# Either makes a few hundred frames.
JOB_FILES = 200
JOB_BYTES = 48 << 20


class RefusedError(ValueError):
    """The message is for the person uploading, and follows the file's name."""


def receive(upload: Upload, name: str, size_bytes: int, read: Callable[[int], bytes]) -> None:
    """Returns once the file is safely stored. Sending it again changes nothing."""
    if not 0 < len(name) <= MAX_NAME_LENGTH or "\0" in name:
        raise RefusedError(f"a name must have 1 to {MAX_NAME_LENGTH} characters")
    if size_bytes > MAX_FILE_BYTES:
        raise RefusedError("it is over the limit of 8 GiB a file")
    with tempfile.SpooledTemporaryFile(16 << 20, dir=str(settings.HOME)) as spool:
        while spool.tell() <= size_bytes and (chunk := read(blobs.CHUNK_BYTES)):
            spool.write(chunk)
        # Some servers hand over a cut-off body without an error.
        if spool.tell() != size_bytes:
            raise RefusedError(f"{spool.tell()} bytes arrived, not {size_bytes}")
        sha256 = blobs.store(spool)
    with transaction.atomic():
        if Upload.objects.select_for_update().get(pk=upload.pk).submitted:
            raise RefusedError("this upload is closed; start a new one")
        source, _ = SourceFile.objects.get_or_create(
            sha256=sha256, name=name, size_bytes=size_bytes
        )
        UploadedFile.objects.get_or_create(upload=upload, source=source)


@transaction.atomic
def submit(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk, submitted=False).update(submitted=True):
        queue_reading(upload, upload.files.all(), "files")


def queue_reading(upload: Upload, files: QuerySet[UploadedFile], what: str) -> None:
    batches: list[list[int]] = []
    batch_bytes = 0
    for pk, size_bytes in files.order_by("source__name").values_list("pk", "source__size_bytes"):
        if not batches or len(batches[-1]) == JOB_FILES or batch_bytes + size_bytes > JOB_BYTES:
            batches.append([])
            batch_bytes = 0
        batches[-1].append(pk)
        batch_bytes += size_bytes
    for batch in batches:
        subject = f"upload {upload.pk} {what} from {batch[0]}"
        ledger.enqueue(Job.Kind.READ, subject, upload=upload, items=batch)
