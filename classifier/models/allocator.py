"""Tuning the C library's memory allocator for a process that runs networks."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h
KEPT_BYTES = 512 << 20


def reuse_freed_memory() -> None:
    """Make glibc keep up to 512 MiB of freed memory for reuse. Other C libraries are left alone.

    By default glibc asks the kernel for new pages for every large tensor, which can halve a
    network's speed. The setting applies to the whole process, so call this only where a program
    starts, and never from code that a notebook may import.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, KEPT_BYTES)
