"""Measurements for the manual. `make bench` runs them all; each prints Markdown."""

from classifier.models.allocator import reuse_freed_memory

# Every benchmark and baseline then runs its networks as the `nightglow` command does.
reuse_freed_memory()
