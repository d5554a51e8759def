"""Files stored under the hash of their contents."""

import hashlib
import io
import os
import tempfile
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

CHUNK_BYTES = 1 << 20


def store(stream: IO[bytes]) -> str:
    """Keep a seekable stream's contents, and return their SHA-256."""
    digest = hashlib.sha256()
    stream.seek(0)
    while chunk := stream.read(CHUNK_BYTES):
        digest.update(chunk)
    sha256 = digest.hexdigest()
    if not default_storage.exists(_name(sha256)):
        default_storage.save(_name(sha256), File(stream))
    return sha256


def store_bytes(data: bytes) -> str:
    return store(io.BytesIO(data))


def open_blob(sha256: str) -> IO[bytes]:
    return default_storage.open(_name(sha256))


def read_bytes(sha256: str) -> bytes:
    with open_blob(sha256) as stream:
        return stream.read()


def _name(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256[2:4]}/{sha256}"


class DurableFolder(FileSystemStorage):
    """Writes, syncs, then renames: a crash never leaves half a file under a whole one's hash."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # the same name means the same bytes

    def _save(self, name: str, content: "File[Any]") -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="partial-", dir=self.location) as scratch:
            partial = Path(scratch, target.name)
            with partial.open("wb") as stream:
                stream.writelines(content.chunks(CHUNK_BYTES))
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
        return name
