"""Files that are already in the archive -> their frames, dated and checked again."""

from worker.steps.read import run

__all__ = ["run"]
