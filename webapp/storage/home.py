"""The folder that holds an archive's state."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

SET_UP_LOCK = "set-up.lock"  # This is held while the tables are migrated or restored.


def prepare_home() -> Path:
    home = Path(os.environ.get("NIGHTGLOW_HOME") or platformdirs.user_data_dir("nightglow"))
    home = home.expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    # Processes that start together must not each make their own.
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
