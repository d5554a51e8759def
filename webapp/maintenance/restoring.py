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
# machine sees it. It is not a Django model, so it survives while the models' tables are dropped and
# migrated.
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
        except (FileNotFoundError, *backup.DAMAGED_ZIP_ERRORS) as error:
            raise BackupError(f"{folder} is not a whole backup: {error}") from error
        call_command("migrate", verbosity=0, interactive=False)
        with transaction.atomic(), connection.cursor() as cursor:
            Backup.objects.bulk_create(Backup(token) for token in contents.get("backups", []))
            cursor.execute(f"DROP TABLE {MARKER_TABLE}")
    return lacking


def is_unfinished() -> bool:
    return MARKER_TABLE in connection.introspection.table_names()


def check_finished() -> None:
    if _is_unfinished_or_refuse():
        raise BackupError(UNFINISHED)


def _is_unfinished_or_refuse() -> bool:
    """Call `is_unfinished`, and give a plain message if the database is damaged or unreachable."""
    try:
        return is_unfinished()
    except DatabaseError as error:
        raise BackupError(
            f"The database cannot be opened: {error}. If it is damaged, move it aside and restore "
            "a backup."
        ) from error


def _begin() -> None:
    if not _is_unfinished_or_refuse():
        if dump.holds_work():
            raise BackupError("This archive is in use. Restore into a new home or database")
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE TABLE {MARKER_TABLE} (unused integer)")
    # The tables are dropped now, so that a service that was left running cannot accept work that
    # would be lost.
    dump.drop_our_tables()


def _put_back(folder: Path, sha256: str) -> bool:
    if not backup.has_whole_copy(folder, sha256):
        return False
    with backup.copy_path(folder, sha256).open("rb") as stream:
        blobs.put_back(sha256, stream)
    return True
