"""Scanning files that are already in the archive again, which is the same work as `read`."""

from worker.steps.read import run

__all__ = ["run"]
