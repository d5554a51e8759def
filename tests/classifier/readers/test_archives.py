import io
import lzma
import tarfile

import h5py
import pytest

from classifier.readers import UnreadableFileError, read_frames
from classifier.readers.archives import Allowance, LimitError, members
from tests.support.archives.make import FILES, FOLDER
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


@pytest.mark.parametrize("name", ["solid.7z", "lzma.7z", "delta.7z", "deflate64.zip"])
def test_what_7_zip_wrote_comes_back_within_the_limits(name):
    data = (FOLDER / name).read_bytes()
    assert listed(data) == {f"a/{path}": contents for path, contents in FILES.items()}
    assert len(listed(zipped({"b": data}))) == len(FILES)
    assert "two levels" in listed(zipped({"b": zipped({"c": data})}))["a/b/c"]
    for allowance in (Allowance(files=5), Allowance(size_bytes=90_000)):
        with pytest.raises(LimitError):
            next(members("a", io.BytesIO(data), allowance))


@pytest.mark.parametrize(("name", "reason"), [("locked.7z", "password"), ("ppmd.7z", "LZMA")])
def test_a_7z_that_cannot_be_opened_says_why(name, reason):
    assert reason in listed((FOLDER / name).read_bytes())["a/Céu/0.pgm"]


def test_damage_to_one_file_of_a_7z_spares_the_others():
    data = bytearray((FOLDER / "stored.7z").read_bytes())
    data[4000] ^= 1
    found = listed(data)
    assert found["a/Céu/1.pgm"] == "it is damaged inside its archive"
    assert all(found[f"a/Céu/{i}.pgm"] == FILES[f"Céu/{i}.pgm"] for i in (0, 2, 3))


def test_every_stream_of_an_xz_is_read_and_a_damaged_one_is_named():
    one, two = (lzma.compress(FILES[f"Céu/{i}.pgm"]) for i in range(2))
    assert len(list(read_frames("a", io.BytesIO(one + bytes(8) + two + bytes(4))))) == 2
    with pytest.raises(UnreadableFileError, match="damaged; the 1 whole frame"):
        list(read_frames("a", io.BytesIO(one + b"?" + two[1:])))
    assert len(listed(lzma.compress(tarred(FILES)))) == len(FILES)


def test_an_xz_stops_at_the_limit_of_a_file(monkeypatch):
    monkeypatch.setattr("classifier.readers.limits.MAX_FILE_BYTES", 1 << 20)
    with pytest.raises(UnreadableFileError, match="over the limit"):
        next(read_frames("a", io.BytesIO(lzma.compress(bytes(3 << 20), preset=0))))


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
