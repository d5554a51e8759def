"""Files -> frames in nights; and archives -> more files to read."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from django.db.models import QuerySet

from classifier.readers import RawFrame, UnreadableFileError, looks_readable, read_frames
from classifier.readers.archives import Allowance, LimitError, is_archive, members
from classifier.readers.counters import Counters, is_a_networks
from webapp.archive.models import SourceFile
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.storage import blobs, retention
from webapp.uploads import receiving
from webapp.uploads.contents import Contents, FrameFacts, Unpacked
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.sorting import Sorter
from worker.steps import Save

FEED_NAMES = 500
NO_COUNTERS = Counters([])


def run(job: Job) -> Save:
    files = UploadedFile.objects.filter(pk__in=job.items).select_related("source", "upload")
    if job.attempts == job.attempt_limit and len(job.items) > 1:
        return lambda: _read_one_by_one(job, files)
    found: dict[Upload, dict[int, Contents]] = defaultdict(dict)
    allowances = cache(receiving.allowance)
    for file in files.order_by("name"):
        if file.source:
            upload, plain = file.upload, not is_a_networks(file.name)
            counters = (
                _counters(upload, upload.created_at, upload.file_count) if plain else NO_COUNTERS
            )
            # An archive that is read again has been paid for.
            allowance = allowances(upload) if job.kind == Job.Kind.READ else Allowance()
            found[upload][file.pk] = _examine(file.source, allowance, counters)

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
def _counters(upload: Upload, *version: object) -> Counters:
    """Anew whenever files are added, which for a feed is all the time."""
    names = upload.files.values_list("name", flat=True)
    return Counters(names.order_by("-pk")[:FEED_NAMES] if upload.feed else names)


def _examine(source: SourceFile, allowance: Allowance, counters: Counters) -> Contents:
    with blobs.open_blob(source.sha256) as stream:
        if not is_archive(source.name, stream):
            return _contents(read_frames(counters.without(source.name), stream))
        unpacked: list[Unpacked] = []
        try:
            for member in members(source.name, stream, allowance):
                if member.stream is None:
                    unpacked.append(Unpacked(member.name, problem=member.problem))
                elif looks_readable(member.stream):
                    sha256 = blobs.store(member.stream)
                    unpacked.append(Unpacked(member.name, sha256, member.stream.seek(0, 2)))
                else:  # the archive itself keeps it
                    problem = _contents(read_frames(member.name, member.stream)).problem
                    unpacked.append(Unpacked(member.name, problem=problem))
        except LimitError as error:
            retention.release(member.sha256 for member in unpacked)
            return Contents(problem=str(error))
        except UnreadableFileError as error:
            return Contents(problem=str(error), members=unpacked)
        return Contents(members=unpacked)


def _contents(frames: Iterable[RawFrame]) -> Contents:
    contents = Contents()
    try:
        for frame in frames:
            height_px, width_px = frame.pixels.shape[:2]
            bits = frame.pixels.itemsize * 8
            contents.frames.append(FrameFacts(frame.index, frame.time, height_px, width_px, bits))
            if frame.index == 0:
                contents.origin, contents.dark = frame.origin, frame.dark
                contents.time_by_order = frame.time_by_order
                contents.zone_presumed = frame.zone_presumed
    except UnreadableFileError as error:
        contents.problem = str(error)
    return contents
