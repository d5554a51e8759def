"""Setting up, checking, mending, backing up and restoring an archive."""
