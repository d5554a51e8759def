"""Taking files in, from a browser, a camera's computer or the shell."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from classifier.readers import limits
from classifier.readers.archives import Allowance
from classifier.readers.compression import IN_MEMORY_BYTES
from classifier.readers.decoding import CHUNK_BYTES
from webapp.accounts.models import User
from webapp.archive.models import SourceFile
from webapp.jobs import ledger
from webapp.jobs.models import Job
from webapp.storage import blobs, retention
from webapp.uploads.models import Upload, UploadedFile

MAX_NAME_LENGTH = 600
# Either makes a few hundred frames.
JOB_FILES = 128
JOB_BYTES = 48 << 20
OVER_QUOTA = "it would take you over your storage quota; delete nights, or ask an admin for more"


class RefusedError(ValueError):
    """A file cannot be taken. The message is shown to its sender, after the file's name."""


class Stored(NamedTuple):
    name: str
    size_bytes: int
    sha256: str
    stamp: str


def receive(
    upload: Upload, name: str, size_bytes: int, read: Callable[[int], bytes], stamp: str = ""
) -> None:
    """Store a file safely and add it to the upload. Sending it again changes nothing."""
    upload.refresh_from_db(fields=["file_count", "submitted"])
    _check_open(upload)
    check(name, size_bytes, upload.file_count, room_bytes(upload.owner))
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as spool:
        while spool.tell() <= size_bytes and (chunk := read(CHUNK_BYTES)):
            spool.write(chunk)
        # Some servers hand over a cut-off body without an error.
        if spool.tell() != size_bytes:
            raise RefusedError(f"{spool.tell()} bytes arrived, not {size_bytes}")
        sha256 = blobs.store(spool)
    record(upload, [Stored(name, size_bytes, sha256, stamp)])


@transaction.atomic
def record(upload: Upload, files: Sequence[Stored]) -> None:
    _lock_open(upload)
    retention.confirm(file.sha256 for file in files)
    for file in files:
        source = source_file(file.sha256, file.name, file.size_bytes)
        add_file(upload, source, stamp=file.stamp[:50])


def source_file(sha256: str, name: str, size_bytes: int) -> SourceFile:
    return SourceFile.objects.get_or_create(
        sha256=sha256, name=name[-MAX_NAME_LENGTH:], size_bytes=size_bytes
    )[0]


def add_file(upload: Upload, source: SourceFile, **columns: object) -> UploadedFile:
    # By owner: whether someone else has the same bytes must not show in a quota.
    had = UploadedFile.objects.filter(source__sha256=source.sha256, upload__owner=upload.owner_id)
    charged_bytes = 0 if had.exists() else source.size_bytes
    defaults = {"name": source.name, "charged_bytes": charged_bytes, **columns}
    file, new = UploadedFile.objects.get_or_create(defaults, upload=upload, source=source)
    if new:
        Upload.objects.filter(pk=upload.pk).update(
            file_count=F("file_count") + 1, stored_bytes=F("stored_bytes") + charged_bytes
        )
    return file


def sent_before(owner_id: int | None, stamps: Mapping[str, str]) -> list[UploadedFile]:
    """Find these files among the owner's earlier ones. Nobody gets another's file by naming it."""
    same_name = UploadedFile.objects.filter(upload__owner=owner_id, name__in=stamps)
    files = same_name.exclude(stamp="").select_related("source").order_by("pk")
    return [file for file in files if file.stamp == stamps[file.name]]


def resume(upload: Upload, stamps: Mapping[str, str]) -> set[str]:
    """Add the listed files that the owner has sent before, and return their names."""
    # A stored copy that is lost or damaged must be sent again, which mends it.
    known = {
        file.name: file.source
        for file in sent_before(upload.owner_id, stamps)
        if file.source and not blobs.fault_of(file.source.sha256)
    }
    with transaction.atomic():
        _lock_open(upload)
        retention.confirm([])
        left = SourceFile.objects.in_bulk([source.pk for source in known.values()])
        known = {name: source for name, source in known.items() if source.pk in left}
        if upload.file_count + len(known) > limits.MAX_FILES:
            raise RefusedError(limits.TOO_MANY_FILES)
        for name, source in known.items():
            add_file(upload, source, stamp=stamps[name])
    return set(known)


@transaction.atomic
def submit(upload: Upload) -> None:
    """Start reading what has arrived."""
    Upload.objects.filter(pk=upload.pk).update(submitted=True)
    if not upload.data_set:
        queue_reading(upload, upload.files.filter(readings=0, state=UploadedFile.State.WAITING))


@transaction.atomic
def feed_upload(owner: User | None, feed: str) -> Upload:
    """Return today's upload for a feed. A new one inherits the answers given to the last."""
    if owner:
        User.objects.select_for_update(no_key=True).get(pk=owner.pk)
    last = Upload.objects.filter(owner=owner, feed=feed).order_by("pk").last()
    today = last and last.created_at.date() == timezone.now().date()
    if last and today and last.file_count < limits.MAX_FILES:
        return last
    answers = last.answers if last else {}
    return Upload.objects.create(owner=owner, feed=feed, submitted=True, answers=answers)


def queue_reading(upload: Upload, files: QuerySet[UploadedFile]) -> None:
    for ids in job_batches(files):
        batch = UploadedFile.objects.filter(pk__in=ids)
        batch.update(readings=F("readings") + 1, state=UploadedFile.State.WAITING, reason="")
        subject = f"upload {upload.pk} from file {ids[0]} reading {batch.get(pk=ids[0]).readings}"
        ledger.enqueue(Job.Kind.READ, subject, upload=upload, items=ids)


def job_batches(files: QuerySet[UploadedFile]) -> list[list[int]]:
    """The files' ids, in groups that each make one job."""
    batches: list[list[int]] = []
    batch_bytes = 0
    rows = files.exclude(source=None).order_by("name")
    for pk, size_bytes in rows.values_list("pk", "source__size_bytes"):
        if not batches or len(batches[-1]) == JOB_FILES or batch_bytes + size_bytes > JOB_BYTES:
            batches.append([])
            batch_bytes = 0
        batches[-1].append(pk)
        batch_bytes += size_bytes
    return batches


def room_bytes(owner: User | None) -> int | None:
    """Return how much the owner may still store, or None if they have no quota."""
    quota_bytes = owner.quota_bytes if owner else None
    return None if owner is None or quota_bytes is None else quota_bytes - owner.used_bytes()


def allowance(upload: Upload) -> Allowance:
    files = limits.MAX_FILES - upload.file_count
    size_bytes, room = limits.MAX_UNPACKED_BYTES - upload.unpacked_bytes, room_bytes(upload.owner)
    if room is not None and room < size_bytes:
        return Allowance(files, room, OVER_QUOTA)
    return Allowance(files, size_bytes)


def check_names(names: Iterable[str]) -> None:
    for name in names:
        # Half of a UTF-16 pair can arrive in JSON, and no database takes it.
        whole = name == name.encode(errors="replace").decode()
        if not (0 < len(name) <= MAX_NAME_LENGTH and whole) or "\0" in name:
            raise RefusedError(f"a name must be text of 1 to {MAX_NAME_LENGTH} characters")


def check(name: str, size_bytes: int, files_before: int, room: int | None) -> None:
    check_names([name])
    if size_bytes > limits.MAX_FILE_BYTES:
        raise RefusedError(limits.FILE_TOO_LARGE)
    if files_before >= limits.MAX_FILES:
        raise RefusedError(limits.TOO_MANY_FILES)
    if room is not None and size_bytes > room:
        raise RefusedError(OVER_QUOTA)


def _lock_open(upload: Upload) -> None:
    _check_open(Upload.objects.select_for_update(no_key=True).get(pk=upload.pk))


def _check_open(upload: Upload) -> None:
    if upload.submitted and not upload.feed:
        raise RefusedError("this upload is closed; start a new one")
