"""The folders that a build is given."""

import os
import sys
from pathlib import Path


def work_and_reference_folders() -> tuple[Path, Path]:
    """Return the work folder, which is the only argument, and the folder of reference data."""
    if len(sys.argv) != 2 or not os.environ.get("NIGHTGLOW_REFERENCE_DATA"):
        sys.exit("Set NIGHTGLOW_REFERENCE_DATA, and give a work folder.")
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    return Path(sys.argv[1]), Path(os.environ["NIGHTGLOW_REFERENCE_DATA"])
