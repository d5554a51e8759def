"""Reads MP4, MOV and AVI movies through FFmpeg.

FFmpeg is given the bytes, one named container and a list of codecs. It may open nothing else, so a
movie that refers to another file or to a URL reaches neither.
"""

import os
import re
import struct
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count, islice
from typing import IO, Any, NoReturn

import numpy as np

from classifier.common.arrays import Array
from classifier.readers import limits
from classifier.readers.compression import first_bytes
from classifier.readers.frame import RawFrame
from classifier.readers.limits import DamagedError, UnreadableFileError, check_contents, check_size

NAME = "movie"
# Several formats of still pictures share the first bytes of MP4.
START = re.compile(
    rb"RIFF....AVI |....ftyp(?!avif|hei[cx]|mif1|crx )|....(moov|mdat)|\0...(wide|free|skip)",
    re.DOTALL,
)
CODECS = (
    *("h264", "hevc", "libdav1d", "vp8", "vp9", "mpeg1video", "mpeg2video", "mpeg4", "h263"),
    *("msmpeg4v1", "msmpeg4v2", "msmpeg4", "wmv1", "wmv2", "msvideo1", "msrle", "cinepak"),
    *("mjpeg", "png", "qtrle", "prores", "dvvideo", "rawvideo", "ffv1", "huffyuv", "utvideo"),
)
# A codec stores a frame at most this many places from where it is shown.
MAX_REORDERING = 16
# FFmpeg forgets a size that it has refused.
NO_SIZE = "the movie is damaged, or over the limit of 100 megapixels a frame"
REFERS_OUTSIDE = "this movie refers to pictures elsewhere, which are not followed"


@dataclass
class _Listing:
    """What the container says of each stored frame. Finding this out decodes none of them."""

    keys: list[int]  # the places of the stored frames at which decoding can start
    # Each stored frame's index as it is shown, or None if an edit hides it. AVI does not tell.
    indices: list[int | None] | None
    stored_count: int
    shown_count: int
    reorders: bool
    problem: type[Exception] | None


def decode(stream: IO[bytes], first: int) -> Iterator[RawFrame]:
    listing = _list(stream)
    key, index = _start(stream, listing, first)
    with closing(_decoded(stream, listing, key)) as frames:
        for place, frame in frames:
            stated = listing.indices[place] if listing.indices else place
            if frame.is_corrupt or (stated != index and (listing.indices or not listing.reorders)):
                raise listing.problem or DamagedError  # a lost frame would shift the later times
            if index >= first:
                yield RawFrame(_pixels(frame), movie=True)
            index += 1
    if listing.problem or index != listing.shown_count:
        raise listing.problem or DamagedError


@contextmanager
def _opened(stream: IO[bytes]) -> Iterator[tuple[Any, Any]]:
    """Give the container and its video."""
    import av  # slow to import

    kind = "avi" if first_bytes(stream).startswith(b"RIFF") else "mov"
    rules = {"max_pixels": str(limits.MAX_FRAME_PIXELS), "codec_whitelist": ",".join(CODECS)}
    closed = {"format_whitelist": kind, "protocol_whitelist": "none", "enable_drefs": "0"}
    with av.open(
        _Nameless(stream),
        "r",
        kind,
        options=rules,
        container_options=closed,
        metadata_errors="ignore",
        io_open=_refuse_to_open,
    ) as container:
        covers = av.stream.Disposition.attached_pic
        videos = [video for video in container.streams.video if not video.disposition & covers]
        if not videos:
            raise _structure_problem(stream) or UnreadableFileError("this file holds no video")
        codec = videos[0].codec_context
        if codec is None or codec.name not in CODECS:
            raise UnreadableFileError("this movie's codec is not read; convert it to H.264")
        codec.options, codec.thread_count = dict(rules), 1
        yield container, videos[0]


class _Nameless:
    """Hides a stream's path and its `close` from FFmpeg, which may also seek outside a file."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.size_bytes, self.place = stream, stream.seek(0, os.SEEK_END), 0

    def read(self, size_bytes: int) -> bytes:
        self.stream.seek(min(self.place, self.size_bytes))
        data = self.stream.read(size_bytes)
        self.place += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.place = max(0, offset + (0, self.place, self.size_bytes)[whence])
        return self.place

    def tell(self) -> int:
        return self.place


def _refuse_to_open(*request: object) -> NoReturn:
    raise UnreadableFileError(REFERS_OUTSIDE)


def _list(stream: IO[bytes]) -> _Listing:
    import av

    problem = _structure_problem(stream)
    keys, shown_at, is_avi = [], [], first_bytes(stream).startswith(b"RIFF")
    try:
        with _opened(stream) as (container, video):
            codec, reorders = video.codec_context, bool(video.codec_context.has_b_frames)
            if not (codec.width and codec.height):
                raise problem or UnreadableFileError(NO_SIZE)
            check_size(codec.height, codec.width)
            check_contents(0, len(video.index_entries))
            sizes = [entry.size for entry in video.index_entries]
            for place, packet in enumerate(_packets(container, video)):
                # FFmpeg skips an AVI's damaged chunk, but the index at the file's end still has it.
                if packet.is_corrupt or sizes[place : place + 1] not in ([], [packet.size]):
                    problem = problem or DamagedError
                    break
                check_contents(0, place + 1)
                keys += [place] * packet.is_keyframe
                shown_at.append(None if packet.is_discard else packet.pts or 0)
            if len(shown_at) < len(sizes):
                problem = problem or DamagedError
            frame_bytes = codec.height * codec.width * _layout(codec.format)[1]
    except av.FFmpegError as error:
        raise (problem or DamagedError) from error
    shown = sorted((time, place) for place, time in enumerate(shown_at) if time is not None)
    check_contents(frame_bytes * len(shown))
    index_of = {place: index for index, (_, place) in enumerate(shown)}
    indices = None if is_avi else [index_of.get(place) for place in range(len(shown_at))]
    return _Listing(keys, indices, len(shown_at), len(shown), reorders, problem)


def _packets(container: Any, video: Any) -> Iterator[Any]:
    return (packet for packet in container.demux(video) if packet.size)


def _structure_problem(stream: IO[bytes]) -> type[Exception] | None:
    """Return EOFError if the file ends inside one of its outermost parts."""
    is_avi = first_bytes(stream).startswith(b"RIFF")
    end, place = stream.seek(0, os.SEEK_END), 0
    for _ in range(4 * limits.MAX_FILE_FRAMES):
        stream.seek(place)
        start = stream.read(16).ljust(16, b"\0")
        if is_avi:
            kind, size_bytes = struct.unpack_from("<4sI", start)
            size_bytes = 8 + size_bytes + size_bytes % 2 if kind == b"RIFF" else 0
        else:
            size_bytes, kind, long_bytes = struct.unpack(">I4sQ", start)
            size_bytes = long_bytes if size_bytes == 1 else size_bytes
        if size_bytes < 8 or not kind.isalnum():  # the end, or a camera's own trailer
            break
        place += size_bytes
        if place > end + is_avi:
            return EOFError
    return None


def _start(stream: IO[bytes], listing: _Listing, first: int) -> tuple[int, int]:
    """Return the last key frame that is not shown after `first`, as its place and its index."""
    for key in reversed(listing.keys):
        if listing.indices:
            index = listing.indices[key]
        elif listing.reorders and 0 < key <= first:
            index = _index_by_decoding(stream, listing, key)
        else:
            index = key
        if key and index is not None and index <= first:
            return key, index
    return 0, 0


def _index_by_decoding(stream: IO[bytes], listing: _Listing, key: int) -> int | None:
    """Some frames that are stored just after a key frame may be shown before it. Count them."""
    try:
        with closing(_decoded(stream, listing, key)) as frames:
            later = [place for place, _ in islice(frames, 1, MAX_REORDERING + 1)]
    except (EOFError, DamagedError):
        return None
    return min(later) - 1 if later else None


def _decoded(
    stream: IO[bytes], listing: _Listing, key: int
) -> Generator[tuple[int, Any], None, None]:
    """Yield the frames from a key frame on, as they are shown, each with its stored place."""
    import av

    try:
        with _opened(stream) as (container, video):
            packets = islice(zip(count(), _packets(container, video)), key, listing.stored_count)
            started = not key
            if started:  # after a later start, the codec would complain of the frames before it
                video.codec_context.options["err_detect"] = "crccheck+explode"
            for frame in _frames(video.codec_context, packets, whole=not listing.problem):
                if started := started or frame.pts == key:
                    yield frame.pts, frame
    except av.FFmpegError as error:
        raise (listing.problem or DamagedError) from error


def _frames(codec: Any, packets: Iterator[tuple[int, Any]], whole: bool) -> Iterator[Any]:
    for place, packet in packets:
        packet.pts = place  # the decoder hands this on to the packet's frame
        yield from codec.decode(packet)
    if whole:  # otherwise frames may be missing between those that the decoder still holds
        yield from codec.decode(None)


def _layout(stored: Any) -> tuple[str, int]:
    """Return the pixel format that keeps a video's depth and colour, and its bytes per pixel."""
    if stored is None:
        raise DamagedError
    deep = stored.components[0].bits > 8
    if stored.name.startswith("gray"):
        return ("gray16le", 2) if deep else ("gray", 1)
    return ("rgb48le", 6) if deep else ("rgb24", 3)


def _pixels(frame: Any) -> Array:
    check_size(frame.height, frame.width)
    return np.ascontiguousarray(frame.to_ndarray(format=_layout(frame.format)[0], threads=1))
