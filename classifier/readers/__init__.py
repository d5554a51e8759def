"""Bytes to frames. A format is recognized by its first bytes, whatever the file is called."""

import bz2
import gzip
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import IO, cast

from classifier.readers import jpeg, pgm, png, tiff
from classifier.readers.frame import Origin, RawFrame, UnreadableFileError
from classifier.readers.names import NameFacts, parse_name

__all__ = ["Origin", "RawFrame", "UnreadableFileError", "read_frames"]

FORMATS = (tiff, png, jpeg, pgm)


def read_frames(name: str, stream: IO[bytes]) -> Iterator[RawFrame]:
    """The frames of a seekable file, one at a time.

    A file that is damaged part-way yields its whole frames, then raises UnreadableFileError.
    """
    try:
        facts = parse_name(name)
    except ValueError:
        facts = NameFacts()
    for index, frame in enumerate(_decode(stream)):
        yield replace(
            frame,
            pixels=frame.pixels.astype(frame.pixels.dtype.newbyteorder("="), copy=False),
            # A name gives one time, so it cannot date the later frames of a file.
            time=_best_time(frame.time, facts.time if index == 0 else None),
            origin=frame.origin.over(facts.origin),
            index=index,
            dark=facts.dark,
        )


def _best_time(in_header: datetime | None, in_name: datetime | None) -> datetime | None:
    """The header's, unless only the name's is in a known zone."""
    times = [time for time in (in_header, in_name) if time]
    return max(times, key=lambda time: time.tzinfo is not None, default=None)


def _decode(stream: IO[bytes]) -> Iterator[RawFrame]:
    kind, count = "compressed", 0
    try:
        stream = _decompressed(stream)
        start = _first_bytes(stream)
        if not start:
            raise UnreadableFileError("the file is empty")
        reader = next((f for f in FORMATS if start.startswith(f.SIGNATURES)), None)
        if reader is None:
            known = ", ".join(f.NAME for f in FORMATS)
            raise UnreadableFileError(f"not a picture in a format that Nightglow reads ({known})")
        kind = reader.NAME
        for frame in reader.decode(stream):
            yield frame
            count += 1
        if not count:
            raise EOFError
    except (UnreadableFileError, MemoryError):
        raise
    except Exception as error:  # codecs raise all sorts on damaged bytes
        problem = "is cut off" if isinstance(error, EOFError) else "is damaged or cut off"
        kept = (
            f"; the {count} whole frame{'s' * (count > 1)} before that could be read"
            if count
            else ""
        )
        raise UnreadableFileError(f"the {kind} file {problem}{kept}") from error


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    start = _first_bytes(stream)
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    return bz2.BZ2File(stream) if start.startswith(b"BZh") else stream


def _first_bytes(stream: IO[bytes]) -> bytes:
    start = stream.read(8)
    stream.seek(0)
    return start
