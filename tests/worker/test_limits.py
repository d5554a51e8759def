"""Limits, met by the real command under a cap on memory and time."""

import bz2
import gzip
import io
import resource
import struct
import tarfile
import zipfile
from datetime import UTC, datetime, timedelta

import h5py
import numpy as np
import pytest

from tests.support.files import fits, pgm, png, sky, tarred, tiff, zipped
from tests.support.processes import Nightglow, rows

GIB = 1 << 30


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (GIB // 2, GIB // 2))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def inspect(folder, status):
    return Nightglow(folder, {"OMP_NUM_THREADS": "1"}).run(
        "inspect", "file", status=status, preexec_fn=capped
    )


def claiming_zip(sizes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, size_bytes in enumerate(sizes):
            archive.writestr(f"{number}.png", b"")
            archive.filelist[-1].file_size = size_bytes
    return buffer.getvalue()


def claiming_tar():
    info = tarfile.TarInfo("huge.pgm")
    info.size = 9 * GIB
    return gzip.compress(info.tobuf())


def empty_hdf5(shape):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.create_dataset("data/images", shape, "u2", chunks=True)
    return buffer.getvalue()


def wide_tiff():
    side = struct.pack("<II", 1, 128)
    return tiff(sky()).replace(side, struct.pack("<II", 1, 30_000), 2)


CASES = {
    "png": (lambda: png(sky())[:16] + struct.pack(">II", 30_000, 30_000), "100 megapixels"),
    "tiff": (wide_tiff, "100 megapixels"),
    "pgm": (lambda: bz2.compress(b"P5 30000 30000 255 " + bytes(1 << 20)), "100 megapixels"),
    "fits": (lambda: fits(sky()).replace(b"  128", b"30000", 2), "100 megapixels|cut off"),
    "hdf5 frame": (lambda: empty_hdf5((30_000, 30_000)), "100 megapixels"),
    "hdf5 file": (lambda: empty_hdf5((480, 553, 3, 90_000)), "8 GiB a file"),
    "tar member": (claiming_tar, "8 GiB a file"),
    "zip member": (lambda: claiming_zip([9 * GIB]), "8 GiB a file"),
    "unpacked": (lambda: claiming_zip([7 * GIB] * 10), "64 GiB unpacked"),
    "files": (lambda: claiming_zip([0] * 100_001), "100,000 files"),
    "levels": (lambda: zipped({"b": tarred({"c": zipped({"d": png(sky())})})}), "two levels"),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_quickly_with_its_reason(tmp_path, case):
    make, reasons = CASES[case]
    (tmp_path / "file").write_bytes(make())
    errors = inspect(tmp_path, status=1).stderr
    assert any(reason in errors for reason in reasons.split("|"))


def test_a_file_larger_than_memory_is_streamed(tmp_path):
    start, blank = datetime(2018, 4, 3, tzinfo=UTC), np.zeros((512, 512), np.uint16)
    with gzip.open(tmp_path / "file", "wb", 1) as file:
        for number in range(1300):
            file.write(pgm(blank, start + timedelta(seconds=3 * number)))
    assert len(rows(inspect(tmp_path, status=0).stdout)) == 1300
