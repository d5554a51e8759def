"""Scanning an upload's files, and saving their frames in nights. An archive gives more files."""

from collections import defaultdict
from functools import cache, lru_cache

from django.db.models import QuerySet

from classifier.pipeline.contents import NO_NEIGHBOURS, Contents, examine
from classifier.pipeline.unpacking import Unpacked, unpack
from classifier.readers.archives import Allowance, is_archive
from classifier.readers.counters import has_network_name
from classifier.readers.neighbours import Neighbours
from webapp.archive.models import SourceFile
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.storage import blobs, retention
from webapp.uploads import receiving
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.sorting import Sorter
from worker.steps import Save

FEED_NAMES = 500


def run(job: Job) -> Save:
    files = UploadedFile.objects.filter(pk__in=job.items).select_related("source", "upload")
    if job.attempts == job.attempt_limit and len(job.items) > 1:
        return lambda: _read_one_by_one(job, files)
    found: dict[Upload, dict[int, Contents | Unpacked]] = defaultdict(dict)
    allowances = cache(receiving.allowance)
    for file in files.order_by("name"):
        if file.source:
            upload, plain = file.upload, not has_network_name(file.name)
            version = upload.created_at, upload.file_count
            neighbours = _neighbours(upload, *version) if plain else NO_NEIGHBOURS
            # An archive that is read again has been paid for.
            allowance = allowances(upload) if job.kind == Job.Kind.READ else Allowance()
            found[upload][file.pk] = _examine(file.source, allowance, neighbours, file.accepted)

    def save() -> None:
        for upload in sorted(found, key=lambda upload: upload.pk):
            sorter = Sorter(Upload.objects.select_for_update(no_key=True).get(pk=upload.pk))
            # Loaded again: a file's night may have been deleted, or its archive found damaged.
            left = files.filter(upload=upload).exclude(cause=UploadedFile.Cause.DAMAGED_ARCHIVE)
            sorter.sort([(file, found[upload][file.pk]) for file in left.order_by("name")])

    return save


def _read_one_by_one(job: Job, files: QuerySet[UploadedFile]) -> None:
    """Give each file a job, so that one which kills its worker cannot fail the others."""
    for file in files:
        subject = f"of job {job.pk}, file {file.pk}: {file.name[-50:]}"
        ledger.enqueue(
            Job.Kind(job.kind), subject, upload_id=job.upload_id, night=job.night, items=[file.pk]
        )


@lru_cache(maxsize=1)
def _neighbours(upload: Upload, *version: object) -> Neighbours:
    """Compare an upload's names. `version` renews the cache when files are added."""
    names = upload.files.values_list("name", flat=True)
    return Neighbours(names.order_by("-pk")[:FEED_NAMES] if upload.feed else names)


def _examine(
    source: SourceFile, allowance: Allowance, neighbours: Neighbours, accepted: bool
) -> Contents | Unpacked:
    with blobs.open_blob(source.sha256) as stream:
        if not is_archive(source.name, stream):
            # A file that a camera has taken stays its frame, whatever its name.
            if not accepted and (reason := neighbours.by_product(source.name)):
                return Contents(by_product=reason)
            return examine(source.name, stream, neighbours)
        unpacked = unpack(source.name, stream, allowance, lambda name, member: blobs.store(member))
    retention.release(unpacked.refused_keys)
    return unpacked
