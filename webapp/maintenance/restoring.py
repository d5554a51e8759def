"""Filling an archive from a backup. A restore that is cut off can be run again."""

import zipfile
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from filelock import FileLock

from webapp.maintenance import backup, dump
from webapp.maintenance.dump import BackupError
from webapp.storage import blobs
from webapp.storage.home import SET_UP_LOCK
from webapp.storage.models import Backup

# This table exists from a restore's first change to its last. It is in the database so that every
# machine sees it, and is no model so that it outlives the dropping and migrating of those.
MARKER_TABLE = "unfinished_restore"
UNFINISHED = "A restore has not finished. Run `nightglow restore FOLDER` again to finish it."


def restore(folder: Path) -> list[str]:
    """Fill an archive that holds no work. Return the hashes that the backup has no copy of."""
    with FileLock(settings.HOME / SET_UP_LOCK):
        try:
            with zipfile.ZipFile(folder / backup.TABLES) as archive:
                contents = dump.read_contents(archive)
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(f"{damaged} is damaged")
                _begin()
                lacking = [sha256 for sha256 in contents["files"] if not _put_back(folder, sha256)]
                dump.load(archive, contents)
        except (FileNotFoundError, *backup.DAMAGE) as error:
            raise BackupError(f"{folder} is not a whole backup: {error}") from error
        call_command("migrate", verbosity=0, interactive=False)
        with transaction.atomic(), connection.cursor() as cursor:
            Backup.objects.bulk_create(Backup(token) for token in contents.get("backups", []))
            cursor.execute(f"DROP TABLE {MARKER_TABLE}")
    return lacking


def is_unfinished() -> bool:
    return MARKER_TABLE in connection.introspection.table_names()


def check_finished() -> None:
    if _probe():
        raise BackupError(UNFINISHED)


def _probe() -> bool:
    """Like `is_unfinished`, with a plain message for a database that is damaged or away."""
    try:
        return is_unfinished()
    except DatabaseError as error:
        raise BackupError(
            f"The database cannot be opened: {error}. If it is damaged, move it aside and restore "
            "a backup."
        ) from error


def _begin() -> None:
    if not _probe():
        if dump.holds_work():
            raise BackupError("This archive is in use. Restore into a new home or database")
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE TABLE {MARKER_TABLE} (unused integer)")
    # At once, so that a service that was left running cannot accept work that would be dropped.
    dump.drop_our_tables()


def _put_back(folder: Path, sha256: str) -> bool:
    if not backup.has_whole_copy(folder, sha256):
        return False
    with backup.copy_path(folder, sha256).open("rb") as stream:
        blobs.put_back(sha256, stream)
    return True
