"""A backup is a folder: every table as JSON lines in one zip, and the stored files beside it."""

import os
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.models.functions import Now

from webapp import blobs
from webapp.database import frozen_view
from webapp.keeping import dump, references
from webapp.keeping.dump import BackupError
from webapp.keeping.models import Pause

TABLES = "tables.zip"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError)
PAUSE = timedelta(minutes=10)


def back_up(folder: Path) -> list[str]:
    """Safe while the site runs. It copies only new files, and returns what it could not."""
    if folder.exists() and any(folder.iterdir()) and not (folder / "files").is_dir():
        raise BackupError(f"{folder} has other things in it. Choose a new folder")
    if (folder / TABLES).exists() and _archive_in(folder) not in (None, dump.archive_identity()):
        raise BackupError(
            f"{folder} holds another archive's backup. Check NIGHTGLOW_HOME, or choose a new folder"
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "files").mkdir(exist_ok=True)
    copies, partial = blobs.DurableFolder(folder / "files"), folder / f"{TABLES}.partial"
    with _removal_paused():
        with frozen_view(), partial.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                needed = dict(references.all_in_use())
                dump.write(archive, sorted(needed))
            file.flush()
            os.fsync(file.fileno())
        problems = [
            f"{user}: its file {sha256} is missing or damaged"
            for sha256, user in needed.items()
            if not _copy(sha256, copies)
        ]
    partial.replace(folder / TABLES)  # last, so that an interrupted backup leaves the earlier one
    return problems


def restore(folder: Path) -> list[str]:
    """Into an archive with nothing in it. Returns the files that the backup lacks."""
    try:
        with zipfile.ZipFile(folder / TABLES) as archive:
            contents = dump.read_contents(archive)
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            if dump.holds_work():
                raise BackupError("This archive is in use. Restore into a new home or database")
            problems = [
                f"{sha256} is missing or damaged in the backup"
                for sha256 in contents["files"]
                if not _put_back(folder / "files" / blobs.name_of(sha256))
            ]
            dump.load(archive, contents)
    except (FileNotFoundError, *DAMAGE) as error:
        raise BackupError(f"{folder} is not a whole backup: {error}") from error
    call_command("migrate", verbosity=0, interactive=False)
    return problems


def _copy(sha256: str, copies: blobs.DurableFolder) -> bool:
    name = blobs.name_of(sha256)
    if not blobs.exists(sha256):
        return copies.exists(name)
    if copies.exists(name) and copies.size(name) == default_storage.size(name):
        return True
    with blobs.open_blob(sha256) as stream:
        if whole := blobs.hash_of(stream) == sha256:
            copies.save(name, File(stream))
    return whole or copies.exists(name)


def _archive_in(folder: Path) -> str | None:
    """None if its tables are damaged, and so are no loss."""
    try:
        with zipfile.ZipFile(folder / TABLES) as archive:
            return str(dump.read_contents(archive)["archive"])
    except DAMAGE:
        return None


def _put_back(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return blobs.store(stream) == path.name


@contextmanager
def _removal_paused() -> Iterator[None]:
    """The pause runs out by itself if this process is killed."""
    pause, finished = Pause.objects.create(until=Now() + PAUSE), threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(PAUSE.total_seconds() / 4):
            Pause.objects.filter(pk=pause.pk).update(until=Now() + PAUSE)
            connection.close()

    threading.Thread(target=keep_renewing, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        pause.delete()
