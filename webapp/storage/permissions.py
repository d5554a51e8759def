"""Keeping an archive's files from the machine's other users."""

import logging
import stat
from pathlib import Path

log = logging.getLogger(__name__)


def make_private(*paths: Path) -> None:
    """Let only the owner use each of these files and folders. Those that do not exist are skipped.

    Some disks, such as FAT ones, have no permissions. That gives a warning, and the work goes on.
    """
    for path in paths:
        try:
            if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                path.chmod(mode & ~0o077)
        except FileNotFoundError:
            continue
        except OSError as error:
            log.warning("Other users of this machine may be able to read %s: %s", path, error)
