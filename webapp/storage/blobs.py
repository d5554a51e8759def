"""Files stored under the hash of their contents, and checked against it when they are opened.

A new file is marked as pending until a row names it. The mark is kept in the storage, so it shows
that a file is a crash's leftover whichever database is asking.
"""

import hashlib
import io
import os
import re
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from classifier.readers.decoding import CHUNK_BYTES

PARTIAL_PREFIX = "partial-"
PENDING = "pending"
# A large file of many frames is opened again for each frame's picture, and checking its hash takes
# seconds. So one check is trusted for a few minutes, unless the file is written to.
LARGE_BYTES = 64 << 20
CHECK_TRUSTED_S = 300
HOW_TO_MEND = (
    "To mend it, an admin can copy it from a backup's files/ folder or, if it holds frames, "
    "run `nightglow import` on the original again."
)


_stored: ContextVar[set[str] | None] = ContextVar("stored", default=None)
_checked: deque[tuple[object, ...]] = deque(maxlen=64)


class BrokenFileError(OSError):
    """The storage does not hold the bytes that have this hash."""

    state = "broken"

    def __init__(self, sha256: str) -> None:
        super().__init__(f"The stored file {name_of(sha256)} is {self.state}. {HOW_TO_MEND}")
        self.sha256 = sha256


class StoredFileNotFoundError(BrokenFileError, FileNotFoundError):
    state = "missing"


class DamagedFileError(BrokenFileError):
    state = "damaged"


def store(stream: IO[bytes]) -> str:
    """Store a seekable stream's contents, and return their SHA-256.

    The file is written even if it is already there. That mends a damaged copy, and does not reveal
    whether someone else has the same file.
    """
    sha256 = hash_of(stream)
    if not exists(sha256):
        default_storage.save(f"{PENDING}/{sha256}", ContentFile(b""))
    default_storage.save(name_of(sha256), File(stream))
    if (stored := _stored.get()) is not None:
        stored.add(sha256)
    return sha256


def put_back(sha256: str, stream: IO[bytes]) -> None:
    """Store a file from a backup. A database has named it before, so it is not marked pending."""
    clear_pending(sha256)
    default_storage.save(name_of(sha256), File(stream))


def hash_of(stream: IO[bytes]) -> str:
    digest = hashlib.sha256()
    stream.seek(0)
    while chunk := stream.read(CHUNK_BYTES):
        digest.update(chunk)
    stream.seek(0)
    return digest.hexdigest()


def store_bytes(data: bytes) -> str:
    return store(io.BytesIO(data))


def open_blob(sha256: str) -> IO[bytes]:
    """Open a stored file. Raise BrokenFileError if it is missing or does not match its hash."""
    with ExitStack() as on_failure:
        try:
            stream = on_failure.enter_context(default_storage.open(name_of(sha256)))
        except FileNotFoundError as error:
            raise StoredFileNotFoundError(sha256) from error
        version = _version_if_large(sha256, stream)
        if version not in _checked:
            if hash_of(stream) != sha256:
                raise DamagedFileError(sha256)
            if version:
                _checked.append(version)
        on_failure.pop_all()
    return stream


def _version_if_large(sha256: str, stream: "File[Any]") -> tuple[object, ...] | None:
    if not isinstance(default_storage, DurableFolder) or stream.size < LARGE_BYTES:
        return None
    status = os.fstat(stream.fileno())
    return sha256, status.st_ino, status.st_ctime_ns, time.monotonic() // CHECK_TRUSTED_S


def fault_of(sha256: str) -> str | None:
    """Read the file, and return "missing" or "damaged". Return None if it is whole."""
    try:
        open_blob(sha256).close()
    except BrokenFileError as error:
        return error.state
    return None


def read_bytes(sha256: str) -> bytes:
    with open_blob(sha256) as stream:
        return stream.read()


def exists(sha256: str) -> bool:
    return default_storage.exists(name_of(sha256))


def delete(sha256: str) -> None:
    default_storage.delete(name_of(sha256))
    clear_pending(sha256)


def stored_hashes() -> Iterator[str]:
    for first in (name for name in _list_folder("")[0] if len(name) == 2):
        for second in _list_folder(first)[0]:
            yield from filter(_is_hash, _list_folder(f"{first}/{second}")[1])


def pending_hashes() -> set[str]:
    return set(filter(_is_hash, _list_folder(PENDING)[1]))


def is_pending(sha256: str) -> bool:
    return default_storage.exists(f"{PENDING}/{sha256}")


def clear_pending(sha256: str) -> None:
    default_storage.delete(f"{PENDING}/{sha256}")


def _list_folder(name: str) -> tuple[list[str], list[str]]:
    with suppress(FileNotFoundError):
        return default_storage.listdir(name)
    return [], []


def _is_hash(name: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{64}", name))


def stored_by_this_job() -> set[str]:
    return _stored.get() or set()


@contextmanager
def recording_stored_files() -> Iterator[set[str]]:
    """Collect the hash of every file that is stored inside the block, for `retention.confirm`."""
    stored: set[str] = set()
    token = _stored.set(stored)
    try:
        yield stored
    finally:
        _stored.reset(token)


def name_of(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256[2:4]}/{sha256}"


class DurableFolder(FileSystemStorage):
    """A folder whose files are written, synced and then renamed into place.

    A crash therefore never leaves half a file under a whole file's hash.
    """

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # The same name always means the same bytes.

    def _save(self, name: str, content: "File[Any]") -> str:
        target = Path(self.path(name))
        # A new folder's own entry must reach the disk too.
        changed = [target.parent, *(p.parent for p in target.parents[:2] if not p.exists())]
        target.parent.mkdir(parents=True, exist_ok=True)
        # A mark needs no sync, since losing one only keeps its file from being removed.
        if target.parent.name == PENDING:
            target.touch()
            return name
        with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=self.location) as scratch:
            partial = Path(scratch, target.name)
            with partial.open("wb") as stream:
                stream.writelines(content.chunks(CHUNK_BYTES))
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        for path in changed:
            folder = os.open(path, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        return name
