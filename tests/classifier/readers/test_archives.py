import io
import tarfile

import h5py
import pytest

from classifier.readers import UnreadableFileError, read_frames
from classifier.readers.archives import Allowance, members
from tests.support.files import hdf5, sky, tarred, zipped


def listed(data):
    return {
        m.name: m.problem or m.stream.read() for m in members("a", io.BytesIO(data), Allowance())
    }


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_no_name_leaves_its_folder(pack):
    names = ["../../up.png", "/root.png", "..\\back.png", "./in/../side.png"]
    assert set(listed(pack(dict.fromkeys(names, b"x")))) == {
        "a/up.png",
        "a/root.png",
        "a/back.png",
        "a/in/side.png",
    }


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_are_not_followed(kind, tmp_path):
    (tmp_path / "outside").write_text("not for the archive")
    link = tarfile.TarInfo("link.png")
    link.type, link.linkname = kind, str(tmp_path / "outside")
    assert "not followed" in listed(link.tobuf() + bytes(1024))["a/link.png"]


def test_a_third_level_is_refused_and_the_rest_is_read():
    found = listed(zipped({"b.tar": tarred({"c.zip": zipped({"d": b"deep"}), "e": b"fine"})}))
    assert found == {
        "a/b.tar/c.zip": "it is over the limit of two levels of archive",
        "a/b.tar/e": b"fine",
    }


def test_a_cut_tar_gives_its_whole_files_and_then_says_so():
    cut = tarred({"one": b"1" * 600, "two": b"2" * 600})[:1700]
    found = members("a", io.BytesIO(cut), Allowance())
    assert next(found).stream.read() == b"1" * 600
    with pytest.raises(UnreadableFileError, match="cut off"):
        next(found)


@pytest.mark.parametrize("how", ["link", "storage", "virtual"])
def test_hdf5_does_not_read_other_files(how, tmp_path):
    outside, buffer = tmp_path / "outside.h5", io.BytesIO()
    outside.write_bytes(hdf5({"image": sky()}))
    with h5py.File(buffer, "w") as file:
        if how == "link":
            file["image"] = h5py.ExternalLink(outside, "image")
        elif how == "storage":
            file.create_dataset("image", (64, 64), "u1", external=[(outside, 0, 4096)])
        else:
            layout = h5py.VirtualLayout((128, 128), "u2")
            layout[:] = h5py.VirtualSource(outside, "image", (128, 128))
            file.create_virtual_dataset("image", layout)
    with pytest.raises(UnreadableFileError, match="not followed"):
        list(read_frames("a.h5", buffer))
