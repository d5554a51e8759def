import io
import struct
from functools import cache

import av
import numpy as np
import pytest
from PIL import Image

from classifier.readers import UnreadableFileError, limits, read_frames
from classifier.readers import movie as reader
from tests.classifier.readers.test_damage import outcome
from tests.support.files import gif, movie

ROWS, COLUMNS = np.indices((64, 80))
# The brightness tells which frame it is, and the wave gives a codec something to predict.
FRAMES = [(30 + 6 * i + 20 * np.sin((ROWS + COLUMNS + i) / 6)).astype(np.uint8) for i in range(30)]
OPEN_GROUPS = {"x264-params": "open-gop=1:b-adapt=0:bframes=2:scenecut=0", "g": "8"}
KINDS = {
    "mp4": {},
    "mp4 with its index first": {"muxing": {"movflags": "faststart"}, **OPEN_GROUPS},
    "mp4 in fragments": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "mov": {"container": "mov", "codec": "mjpeg", "layout": "yuvj420p"},
    "avi": {"container": "avi", "codec": "mpeg4", "qmax": "2"},
    "avi with frames out of order": {"container": "avi", **OPEN_GROUPS},
    "avi of mpeg4 out of order": {"container": "avi", "codec": "mpeg4", "bf": "2", "qmax": "2"},
}


@cache
def made(kind):
    return gif(FRAMES) if kind == "gif" else movie(FRAMES, **KINDS[kind])


def numbers(frames):
    return [round((frame.pixels.mean() - FRAMES[0].mean()) / 6) for frame in frames]


@pytest.mark.parametrize("kind", [*KINDS, "gif"])
def test_any_frame_opens_as_it_is_in_the_whole_movie(kind):
    whole = list(read_frames("sky_20240309_230000.mp4", io.BytesIO(made(kind))))
    assert numbers(whole) == list(range(30))
    assert {(frame.movie, frame.time) for frame in whole} == {(True, None)}
    for frame in whole:
        alone = next(read_frames("a", io.BytesIO(made(kind)), frame.index))
        np.testing.assert_array_equal(alone.pixels, frame.pixels)


def test_a_late_frame_is_decoded_from_the_key_frame_before_it(monkeypatch):
    decode, places = reader._frames, []

    def watched(codec, packets, whole):
        return decode(codec, (places.append(p[0]) or p for p in packets), whole)

    monkeypatch.setattr(reader, "_frames", watched)
    assert numbers([next(read_frames("a", io.BytesIO(made("mp4")), 21))]) == [21]
    assert 0 < len(places) <= 6


def test_a_gif_of_changes_is_built_up_from_its_last_whole_frame():
    frames = [FRAMES[0].copy() for _ in range(4)]
    for i, pixels in enumerate(frames):
        pixels[10 : 12 + i, 10:12] = 255
    [last] = read_frames("a", io.BytesIO(gif(frames)), 3)
    np.testing.assert_array_equal(last.pixels[..., 0], frames[3])


def test_a_gif_of_one_picture_is_a_still():
    [frame] = read_frames("sky_20240309_230000.gif", io.BytesIO(gif(FRAMES[:1])))
    assert (frame.movie, frame.time.hour) == (False, 23)


def test_a_lossless_movie_keeps_sixteen_bits():
    deep = [pixels.astype(np.uint16) * 251 for pixels in FRAMES[:3]]
    frames, _ = outcome(movie(deep, "avi", "ffv1", "gray16le"))
    np.testing.assert_array_equal([frame.pixels for frame in frames], deep, strict=True)


@pytest.mark.parametrize("kind", [*KINDS, "gif"])
def test_a_cut_movie_gives_only_right_frames_and_says_so(kind):
    frames, problem = outcome(made(kind)[:-777] if "avi" in kind else made(kind)[:-333])
    assert numbers(frames) == list(range(len(frames)))
    assert "is cut off" in problem
    assert len(frames) > 10 or kind in ("mp4", "mov")  # their index was at the end


def test_a_frame_that_an_avi_has_lost_does_not_shift_the_later_ones():
    data = bytearray(made("avi"))
    with av.open(io.BytesIO(data)) as container:
        place = [packet.pos for packet in container.demux()][8]
    data[place - 8 : place] = bytes(8)
    frames, problem = outcome(bytes(data))
    assert (numbers(frames), "is damaged" in problem) == (list(range(8)), True)


@pytest.mark.parametrize("kind", ["mp4", "avi", "gif"])
@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_FRAME_PIXELS", 5000), ("MAX_FILE_FRAMES", 29), ("MAX_FILE_BYTES", 400_000)],
)
def test_a_movie_over_a_limit_gives_no_frame(kind, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    frames, problem = outcome(made(kind))
    assert (frames, "over the limit" in problem) == ([], True)


def test_a_playlist_is_no_movie_whatever_its_name(tmp_path):
    (tmp_path / "other.mp4").write_bytes(made("mp4"))
    for text in ("ffconcat version 1.0\nfile other.mp4\n", "#EXTM3U\n#EXTINF:3,\nother.mp4\n"):
        (tmp_path / "a.avi").write_text(text)
        with (tmp_path / "a.avi").open("rb") as stream, pytest.raises(UnreadableFileError):
            next(read_frames("a.avi", stream))


def referring_to(data, path):
    """Return a MOV whose pictures are said to be in another file, as QuickTime's aliases do."""
    target = str(path).replace("/", ":").encode()
    alias = bytes(130) + struct.pack(">hh16xhH", 1, 1, 2, len(target)) + target
    alias += bytes(len(target) % 2) + b"\xff\xff\0\0"
    entry = struct.pack(">I4sI", 12 + len(alias), b"alis", 0) + alias
    data, start = bytearray(data), data.rindex(b"dref") + 12
    data[start : start + 12] = entry
    for box in (b"dref", b"dinf", b"minf", b"mdia", b"trak", b"moov"):
        place = data.rindex(box, 0, start) - 4
        struct.pack_into(">I", data, place, int.from_bytes(data[place : place + 4]) + len(alias))
    return bytes(data)


def test_a_movie_that_refers_to_another_file_gets_nothing_from_it(tmp_path):
    (other := tmp_path / "other.mov").write_bytes(made("mov"))
    (path := tmp_path / "a.mov").write_bytes(referring_to(made("mov"), other))
    with av.open(path, options={"enable_drefs": "1"}) as willing:
        assert len(list(willing.decode())) == 30
    with path.open("rb") as stream, pytest.raises(UnreadableFileError):
        next(read_frames(path.name, stream))


def test_a_still_in_the_same_container_is_not_taken_for_a_movie():
    Image.fromarray(FRAMES[0]).save(buffer := io.BytesIO(), "AVIF")
    assert "not a picture in a format" in outcome(buffer.getvalue())[1]
