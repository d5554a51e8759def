"""Damaged and cut-off files give right frames or none, and are named for what they are."""

import bz2
import gzip
import io
import lzma
import struct
import zipfile

import h5py
import imagecodecs
import numpy as np
import pytest
import tifffile
from astropy.io import fits as astropy_fits
from PIL import Image

from classifier.readers import UnreadableFileError, read_frames
from classifier.readers.archives import Allowance, LimitError, is_archive, members
from tests.classifier.readers.test_formats import BYTES, TIMES
from tests.support.files import jpeg, pgm, tarred, themis_cdf, tiff, zipped

STACK = np.random.default_rng(0).integers(0, 1024, (7, 60, 80), np.uint16)
MINUTE = b"".join(map(pgm, STACK, TIMES))
FILES = {f"{i}.pgm": pgm(pixels, TIMES[i]) for i, pixels in enumerate(STACK)}


def outcome(data):
    """Return the frames that come out, and all that is said to be wrong."""
    stream, frames, problems = io.BytesIO(data), [], []

    def add(name, file):
        try:
            for frame in read_frames(name, file):
                frames.append(frame)
        except UnreadableFileError as error:
            problems.append(str(error))

    if not is_archive("a", stream):
        add("a", stream)
        return frames, "; ".join(problems)
    try:
        for member in members("a", stream, Allowance()):
            add(member.name, member.stream) if member.stream else problems.append(member.problem)
    except UnreadableFileError as error:
        problems.append(str(error))
    return frames, "; ".join(problems)


def contents(frames):
    return [(frame.time, frame.pixels.tobytes()) for frame in frames]


def flipped(data, places):
    rng = np.random.default_rng(0)
    for place in places:
        copy = bytearray(data)
        copy[place] ^= 1 << rng.integers(8)
        yield bytes(copy)


def anywhere(data, count):
    return np.random.default_rng(1).integers(len(data), size=count).tolist()


class Pipe(io.BytesIO):
    """Makes zipfile put each file's sizes after its data, as macOS does."""

    def seek(self, *place):
        raise OSError


def zipped_in_one_pass(files):
    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return pipe.getvalue()


PACKED = {
    "gz": gzip.compress(MINUTE, mtime=0),
    "gz twice": gzip.compress(gzip.compress(MINUTE, mtime=0), mtime=0),
    "gz of each frame": b"".join(gzip.compress(data, mtime=0) for data in FILES.values()),
    "bz2": bz2.compress(MINUTE),
    "tgz": gzip.compress(tarred(FILES), mtime=0),
    "tar.bz2": bz2.compress(tarred(FILES)),
    "xz": lzma.compress(MINUTE, preset=0),
    "zip": zipped(FILES),
    "zip in one pass": zipped_in_one_pass(FILES),
}


@pytest.mark.parametrize("kind", [kind for kind in PACKED if kind != "xz"])  # see seeded_damage
def test_a_flipped_bit_never_gives_a_wrong_frame_or_loses_one_unsaid(kind):
    data = PACKED[kind]
    right = contents(outcome(data)[0])
    for damaged in flipped(data, [*anywhere(data, 50), *range(40), *range(-400, 0, 3)]):
        frames, problem = outcome(damaged)
        assert set(contents(frames)) <= set(right)
        assert problem or contents(frames) == right


@pytest.mark.parametrize("kind", ["gz", "bz2", "tgz", "tar.bz2"])
def test_damage_that_makes_a_stream_run_out_is_not_taken_for_a_cut(kind):
    for damaged in flipped(PACKED[kind], range(-200, -11)):
        frames, problem = outcome(damaged)
        assert not problem or (not frames and problem.endswith("is damaged"))


def test_flipped_bits_in_real_themis_minutes(reference):
    for path in sorted(reference.glob("aurora/themis-*/*.pgm.gz")):
        data = path.read_bytes()
        right = contents(outcome(data)[0])
        for damaged in flipped(data, [*anywhere(data, 20), *range(-20, 0)]):
            frames, problem = outcome(damaged)
            assert (contents(frames), problem) == (right, "") or problem.endswith("is damaged")
            assert not (frames and problem)


@pytest.mark.parametrize("padding", [0, 20_000])
@pytest.mark.parametrize("kind", ["gz", "gz twice", "gz of each frame", "tgz", "xz"])
def test_a_cut_gzip_gives_its_whole_frames(kind, padding):
    data = PACKED[kind]
    frames, problem = outcome(data[: len(data) * 9 // 14] + bytes(padding))
    assert len(frames) == 4 or (padding and len(frames) == 3)  # the zeros may have touched one
    np.testing.assert_array_equal([frame.pixels for frame in frames], STACK[: len(frames)])
    assert "cut off" in problem
    assert "damaged" not in problem


@pytest.mark.parametrize("kind", ["zip", "zip in one pass"])
def test_a_cut_zip_gives_its_whole_files(kind):
    frames, problem = outcome(PACKED[kind][: len(PACKED[kind]) * 9 // 14])
    np.testing.assert_array_equal([frame.pixels for frame in frames], STACK[:4])
    assert problem == "the archive is cut off"


@pytest.mark.parametrize("kind", ["gz", "tgz"])
@pytest.mark.parametrize("spoil", [lambda data: data[:-3], lambda data: data + b"a stray line\n"])
def test_a_spoilt_ending_loses_no_frame(kind, spoil):
    frames, problem = outcome(spoil(PACKED[kind]))
    assert (len(frames), bool(problem)) == (7, True)


def test_a_cut_bzip2_gives_the_frames_in_its_whole_blocks():
    data = bz2.compress(MINUTE * 3, 1)
    frames, problem = outcome(data[:-2000])
    np.testing.assert_array_equal([f.pixels for f in frames[:10]], [*STACK, *STACK[:3]])
    assert "is cut off" in problem


def page_by_page(**options):
    with tifffile.TiffWriter(buffer := io.BytesIO()) as writer:
        for pixels in STACK:
            writer.write(pixels, metadata=None, **options)
    return buffer.getvalue()


def two_truncated_stacks():
    with tifffile.TiffWriter(buffer := io.BytesIO()) as writer:
        for part in (STACK[:2], STACK[2:]):
            writer.write(part, truncate=True)
    return buffer.getvalue()


def saved(units):
    astropy_fits.HDUList(units).writeto(buffer := io.BytesIO())
    return buffer.getvalue()


def fits_extensions(kind):
    headers = (astropy_fits.Header({"DATE-OBS": f"{time:%FT%T}"}) for time in TIMES)
    return saved([astropy_fits.PrimaryHDU(), *map(kind, STACK.copy(), headers)])


STACKS = {
    "tiff": tiff(STACK),
    "bigtiff": tiff(STACK, bigtiff=True),
    "tiff lzw": tiff(STACK, compression="lzw", rowsperstrip=8),
    "tiff page by page": page_by_page(),
    "tiff truncated": tiff(STACK, truncate=True),
    "tiff of two truncated stacks": two_truncated_stacks(),
    "imagej": tiff(STACK, imagej=True),
    "imagej with one directory": tiff(STACK, imagej=True, truncate=True, byteorder=">"),
    "fits cube": saved([astropy_fits.PrimaryHDU(STACK.copy())]),
    "fits extensions": fits_extensions(astropy_fits.ImageHDU),
    "fits compressed extensions": fits_extensions(astropy_fits.CompImageHDU),
}
# These cannot give their whole frames once they are cut.
FRAGILE_STACKS = {
    "ome": tiff(STACK, ome=True),
    "apng": bytes(imagecodecs.apng_encode(STACK)),
    "cdf": themis_cdf(STACK, TIMES),
}


@pytest.mark.parametrize("first", [0, 5])
@pytest.mark.parametrize("kind", STACKS | FRAGILE_STACKS)
def test_a_stack_gives_all_its_frames(kind, first):
    frames = read_frames("a", io.BytesIO((STACKS | FRAGILE_STACKS)[kind]), first)
    np.testing.assert_array_equal([frame.pixels for frame in frames], STACK[first:])


@pytest.mark.parametrize("kind", STACKS)
def test_a_cut_stack_gives_its_whole_frames(kind):
    frames, problem = outcome(STACKS[kind][: len(STACKS[kind]) * 9 // 14])
    np.testing.assert_array_equal([frame.pixels for frame in frames], STACK[:4])
    assert "cut off; the 4 whole frames" in problem


@pytest.mark.parametrize("kind", STACKS | FRAGILE_STACKS)
def test_wherever_a_stack_is_cut_no_frame_is_wrong_or_lost_unsaid(kind):
    data = (STACKS | FRAGILE_STACKS)[kind]
    for size in range(101, len(data), 997):
        frames, problem = outcome(data[:size])
        assert contents(frames) == [(f.time, STACK[f.index].tobytes()) for f in frames]
        # A FITS file does not say how many extensions it has, so a cut in their padding is unseen.
        in_padding = "extensions" in kind and not problem
        assert len(frames) == 7 or "cut off" in problem or in_padding


def test_a_page_saved_out_of_a_stack_is_one_whole_frame():
    data = tiff(STACK[0], description="ImageJ=1.53\nimages=50\n", metadata=None)
    frames, problem = outcome(data)
    assert (len(frames), problem) == (1, "")


def test_a_circle_of_tiff_directories_ends():
    data = bytearray(page_by_page())
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        struct.pack_into("<I", data, file.pages.next_page_offset, file.pages[0].offset)
    frames, problem = outcome(data)
    assert (len(frames), "is damaged;" in problem) == (7, True)


def test_an_mpo_gives_its_frames_but_not_its_preview():
    first, *others = map(Image.fromarray, [BYTES, BYTES[:50, :50], ~BYTES])
    first.save(buffer := io.BytesIO(), "MPO", save_all=True, append_images=others, quality=100)
    frames, problem = outcome(buffer.getvalue())
    np.testing.assert_allclose([f.pixels.astype(int) for f in frames], [BYTES, ~BYTES], atol=2)
    assert not problem


def test_a_jpeg_that_was_cut_and_filled_with_zeros_is_not_taken_for_whole():
    data = jpeg(BYTES)
    assert outcome(data[:2000] + bytes(20_000)) == ([], "the JPEG file is cut off")
    assert len(outcome(data + bytes(20_000))[0]) == 1


def test_frames_that_an_hdf5_writer_never_wrote_are_not_given_as_zeros():
    with h5py.File(buffer := io.BytesIO(), "w") as file:
        images = file.create_dataset("data/images", (60, 80, 1, 7), "u2", chunks=(30, 80, 1, 1))
        images[:, :, 0, :4] = np.moveaxis(STACK[:4], 0, -1)
    frames, problem = outcome(buffer.getvalue())
    np.testing.assert_array_equal([frame.pixels for frame in frames], STACK[:4])
    assert "cut off" in problem


def test_a_cdf_with_a_damaged_size_or_link_is_named_without_running_out_of_memory():
    data = FRAGILE_STACKS["cdf"]
    problems = {outcome(damaged)[1] for damaged in flipped(data, range(8, 1200))}
    assert "the CDF file is damaged" in problems
    assert not any("memory" in problem for problem in problems)


def test_the_real_cdf_is_turned_to_the_order_of_the_pgm_files(reference):
    import cdflib

    path = reference / "formats/thg_l1_asf_gako_2011010617_v01.cdf"
    stored = cdflib.CDF(path).varget("thg_asf_gako")
    frames, _ = outcome(path.read_bytes())
    np.testing.assert_array_equal([frame.pixels for frame in frames], np.rot90(stored, 2, (1, 2)))


@pytest.mark.parametrize(
    "refused",
    [zipped(FILES), tarred(FILES), zipped({"a": b"1", "b.tar": tarred(FILES)})],
    ids=["zip", "tar", "nested"],
)
def test_a_refused_archive_leaves_the_allowance_to_the_next(refused):
    allowance = Allowance(files=5, size_bytes=100_000)
    with pytest.raises(LimitError):
        list(members("a", io.BytesIO(refused), allowance))
    assert len(list(members("b", io.BytesIO(zipped({"c": b"123", "d": b"4"})), allowance))) == 2
    assert allowance == Allowance(files=3, size_bytes=99_996)


def test_a_damaged_archive_uses_none_of_the_allowance():
    [damaged], allowance = flipped(PACKED["tgz"], [-6]), Allowance()
    with pytest.raises(UnreadableFileError, match="is damaged"):
        next(members("a", io.BytesIO(damaged), allowance))
    assert allowance == Allowance()
