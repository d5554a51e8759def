"""Files stored under the hash of their contents."""

import hashlib
import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection

from webapp.keeping.models import Release

CHUNK_BYTES = 1 << 20
PARTIAL_PREFIX = "partial-"
COLLECTION_LOCK = 0x4E47  # a number for PostgreSQL's advisory lock

_stored: ContextVar[set[str] | None] = ContextVar("stored", default=None)


def store(stream: IO[bytes]) -> str:
    """Keep a seekable stream's contents, and return their SHA-256.

    Even if they are there: that mends a damaged copy, and does not tell who else has the file.
    """
    sha256 = hash_of(stream)
    default_storage.save(name_of(sha256), File(stream))
    if (stored := _stored.get()) is not None:
        stored.add(sha256)
    return sha256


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
    stream = default_storage.open(name_of(sha256))
    stream.seek(0)  # S3 fetches on first use, and its failure must not pass for a damaged file
    return stream


def read_bytes(sha256: str) -> bytes:
    with open_blob(sha256) as stream:
        return stream.read()


def exists(sha256: str) -> bool:
    return default_storage.exists(name_of(sha256))


def delete(sha256: str) -> None:
    default_storage.delete(name_of(sha256))


def stored_hashes() -> Iterator[str]:
    for first in (name for name in default_storage.listdir("")[0] if len(name) == 2):
        for second in default_storage.listdir(first)[0]:
            yield from default_storage.listdir(f"{first}/{second}")[1]


@contextmanager
def watching() -> Iterator[set[str]]:
    """Collects the hash of everything that is stored meanwhile, for `confirm`."""
    stored: set[str] = set()
    token = _stored.set(stored)
    try:
        yield stored
    finally:
        _stored.reset(token)


def confirm(hashes: Iterable[str]) -> None:
    """In the transaction that first refers to them.

    The same bytes may have been there before, and due for removal.
    """
    lock_collection(shared=True)
    waiting = iter(hashes)
    while batch := list(islice(waiting, 1000)):
        for sha256 in set(
            Release.objects.filter(sha256__in=batch).values_list("sha256", flat=True)
        ):
            if not exists(sha256):
                raise FileNotFoundError(f"{sha256} was removed as it was being stored; try again")


def lock_collection(shared: bool) -> None:
    """Until the transaction ends. SQLite's transactions take turns anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
            cursor.execute(f"SELECT {function}(%s)", [COLLECTION_LOCK])


def name_of(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256[2:4]}/{sha256}"


class DurableFolder(FileSystemStorage):
    """Writes, syncs, then renames: a crash never leaves half a file under a whole one's hash."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # the same name means the same bytes

    def _save(self, name: str, content: "File[Any]") -> str:
        target = Path(self.path(name))
        # A new folder's own entry must reach the disk too.
        changed = [target.parent, *(p.parent for p in target.parents[:2] if not p.exists())]
        target.parent.mkdir(parents=True, exist_ok=True)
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
