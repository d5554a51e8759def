"""Only a program that runs networks tunes the allocator; using the library does not."""

import platform
import subprocess
import sys

import pytest

# glibc takes a large block from the heap when tuned, and otherwise maps new pages for it.
IS_TUNED = """
import ctypes
libc = ctypes.CDLL(None)
libc.malloc.restype = libc.sbrk.restype = ctypes.c_size_t
print(libc.malloc(200 << 20) < libc.sbrk(0))
"""
USE_THE_LIBRARY = "import classifier.models.compute as compute; compute.device()"
RUN_A_COMMAND = """
import contextlib, sys, worker.cli
sys.argv = ["nightglow", *{}]
with contextlib.suppress(SystemExit):
    worker.cli.main()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@pytest.mark.parametrize(
    ("program", "tuned"),
    [
        (USE_THE_LIBRARY, False),
        (RUN_A_COMMAND.format(["inspect", "."]), False),
        (RUN_A_COMMAND.format(["classify", "--task", "aurora", "."]), True),
    ],
    ids=["library", "inspect", "classify"],
)
def test_who_tunes_the_allocator(tmp_path, program, tuned):
    command = [sys.executable, "-c", program + IS_TUNED]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.splitlines()[-1] == str(tuned)
