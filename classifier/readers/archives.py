"""Reads zip, tar and 7z. Members are given as streams, so no name is ever used as a path."""

import math
import os
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, cast

from classifier.readers import compression, cut_zip, limits, seven_zip, zip_deflate64
from classifier.readers.compression import decompressed, first_bytes, spooled
from classifier.readers.decoding import CHUNK_BYTES
from classifier.readers.entry import LINK, LOCKED, Entry
from classifier.readers.limits import CUT_OFF, DAMAGED, DamagedError, UnreadableFileError
from classifier.readers.names import STRAY
from classifier.readers.salvage import salvage, verified

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
LISTED_AT_THE_END = (*ZIP_SIGNATURES, seven_zip.SIGNATURE)
ZIP_DIRECTORY_MARK = b"PK\x01\x02"
DAMAGE: tuple[type[Exception], ...] = (
    tarfile.TarError,
    zipfile.BadZipFile,
    ValueError,
    NotImplementedError,
    *compression.DAMAGE,
)
MAX_TAR_HEADER_BYTES = 1 << 20


class LimitError(UnreadableFileError):
    """A limit was exceeded. This stops the whole archive, even from an archive nested in it."""


@dataclass
class Allowance:
    """The number of files and bytes that one upload may still unpack."""

    files: int = limits.MAX_FILES
    size_bytes: int = limits.MAX_UNPACKED_BYTES
    when_too_large: str = limits.TOO_MUCH_UNPACKED

    def spend(self, files: int, size_bytes: int) -> None:
        self.files -= files
        self.size_bytes -= size_bytes
        if self.files < 0:
            raise LimitError(limits.TOO_MANY_FILES)
        if self.size_bytes < 0:
            raise LimitError(self.when_too_large)


@dataclass(frozen=True)
class Member:
    name: str  # the archive's name, a slash, and the member's own name
    stream: IO[bytes] | None = None  # valid only until the next member is requested
    problem: str = ""  # why there is no stream


def is_archive(name: str, stream: IO[bytes]) -> bool:
    """Return whether this is an archive. Spreadsheets and other zipped documents do not count."""
    try:
        start = first_bytes(decompressed(stream))
        if not start.startswith(LISTED_AT_THE_END):
            tarfile.TarInfo.frombuf(start, "utf-8", "replace")
    except DAMAGE:
        return False
    finally:
        stream.seek(0)
    return not STRAY.search(name)


def members(name: str, stream: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    """Yield the files of an archive, including those of archives inside it.

    A file that fails its checksum is given without a stream. An archive that is cut off yields
    its whole files, and then raises UnreadableFileError. The files that were yielded are taken
    out of `allowance`, unless the archive is refused with LimitError.
    """
    files = size_bytes = 0
    try:
        for member in _members(name, stream, replace(allowance), level=1):
            files += 1
            if member.stream:
                size_bytes += member.stream.seek(0, os.SEEK_END)
                member.stream.seek(0)
            yield member
    except LimitError:
        files = size_bytes = 0
        raise
    finally:
        allowance.spend(files, size_bytes)


def _members(name: str, stream: IO[bytes], allowance: Allowance, level: int) -> Iterator[Member]:
    if level > limits.MAX_ARCHIVE_LEVELS:
        raise UnreadableFileError("it is over the limit of two levels of archive")
    count = 0
    for entry in _entries(stream, allowance):
        path = "/".join([name, *plain_parts(entry.name)]).encode(errors="replace").decode()
        count += 1
        try:
            with ExitStack() as stack:
                contents = _contents(entry, stack)
                if is_archive(path, contents):
                    yield from _members(path, contents, allowance, level + 1)
                else:
                    yield Member(path, contents)
        except LimitError:
            raise
        except UnreadableFileError as error:
            yield Member(path, problem=str(error))
    if not count:
        raise UnreadableFileError("there are no files in this archive")


def plain_parts(name: str) -> list[str]:
    """Split a path into its folders and its name, dropping parts such as `..` that lead outside."""
    parts = name.replace("\\", "/").replace("\0", "").split("/")
    return [part for part in parts if part not in ("", ".", "..")]


def _contents(entry: Entry, stack: ExitStack) -> IO[bytes]:
    if entry.problem:
        raise UnreadableFileError(entry.problem)
    limits.check_contents(entry.size_bytes)
    try:
        with entry.open() as packed:
            return stack.enter_context(spooled(packed))
    except DAMAGE as error:
        if limits.is_machine_fault(error):
            raise
        raise UnreadableFileError("it is damaged inside its archive") from error


def _entries(packed: IO[bytes], allowance: Allowance) -> Iterator[Entry]:
    try:
        start = first_bytes(decompressed(packed))
        if not start.startswith(LISTED_AT_THE_END):
            yield from _tar_entries(packed, allowance)
            return
        with verified(packed) as (stream, problem):
            if problem != DAMAGED:
                entries = _zip_entries if start.startswith(ZIP_SIGNATURES) else _seven_zip_entries
                yield from entries(stream, allowance)
            _raise_for(problem)
    except DAMAGE as error:
        if isinstance(error, UnreadableFileError) or limits.is_machine_fault(error):
            raise
        raise UnreadableFileError(f"the archive is {limits.problem_of(error)}") from error


def _raise_for(problem: str) -> None:
    if problem:
        raise EOFError if problem == CUT_OFF else DamagedError


def _seven_zip_entries(stream: IO[bytes], allowance: Allowance) -> Iterator[Entry]:
    entries = seven_zip.entries(stream)
    allowance.spend(len(entries), sum(entry.size_bytes for entry in entries))
    yield from entries


def _zip_entries(stream: IO[bytes], allowance: Allowance) -> Iterator[Entry]:
    with ExitStack() as stack:
        opener: Callable[[zipfile.ZipInfo], IO[bytes]]
        try:
            archive = stack.enter_context(zipfile.ZipFile(stream))
        except DAMAGE as error:
            if limits.is_machine_fault(error):
                raise
            archive = None
        # If a cut-off zip holds another zip, zipfile mistakes the inner directory for the outer.
        if archive and all(info.header_offset for info in archive.infolist()) and archive.filelist:
            archive = None
        if archive:
            infos, opener = archive.infolist(), archive.open
            # A damaged length makes one entry of the directory swallow those after it.
            swallowed = any(ZIP_DIRECTORY_MARK in info.comment for info in infos)
            problem = DAMAGED if swallowed else ""
        else:
            infos = cut_zip.whole_files(stream, replace(allowance).spend)
            opener, problem = partial(cut_zip.open_file, stream), cut_zip.problem_of(stream)
        files = [i for i in infos if i.file_size or not i.filename.endswith(("/", "\\"))]
        # zipfile reads no more than these declared sizes.
        allowance.spend(len(files), sum(info.file_size for info in files))
        for info in sorted(files, key=lambda info: info.filename):
            contents = partial(opener, info)
            if info.compress_type == zip_deflate64.METHOD:
                contents = partial(zip_deflate64.open_file, opener, info)
            yield Entry(info.filename, info.file_size, contents, _zip_problem(info))
        _raise_for(problem)


def _zip_problem(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & 1:
        return LOCKED
    # With the other methods, zipfile puts no limit on how much it decompresses at once.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zip_deflate64.METHOD):
        return "this zip uses neither Deflate nor Deflate64; upload its folder instead"
    return LINK if stat.S_ISLNK(info.external_attr >> 16) else ""


class _StrictHeader(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictHeader":
        try:
            header = super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            # tarfile mistakes a cut-off or garbled header for the archive's end.
            if buf != bytes(tarfile.BLOCKSIZE):
                raise (EOFError if len(buf) < tarfile.BLOCKSIZE else DamagedError) from error
            raise
        # tarfile reads extended headers, such as long names, into memory in one piece.
        if not header.isreg() and header.size > MAX_TAR_HEADER_BYTES:
            raise DamagedError
        return header


def _tar_entries(packed: IO[bytes], allowance: Allowance) -> Iterator[Entry]:
    stream = decompressed(packed)
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_StrictHeader) as archive:
        # Read to the end before yielding anything, so that nothing is stored from an archive that
        # is over a limit or fails its checksum.
        infos, trial, problem, sound_bytes = [], replace(allowance), "", math.inf
        try:
            for info in archive:
                trial.spend(1, info.size)
                if info.size > limits.MAX_FILE_BYTES:
                    raise LimitError("it holds a file that is over the limit of 8 GiB a file")
                infos.append(info)
            _read_to_the_checksum(stream)
        except DAMAGE as error:
            if isinstance(error, UnreadableFileError) or limits.is_machine_fault(error):
                raise
            problem = DAMAGED if isinstance(error, DamagedError) else CUT_OFF
            if stream is packed:
                sound_bytes = packed.seek(0, os.SEEK_END)
            else:
                found = salvage(packed, max_bytes=archive.offset + limits.MAX_FILE_BYTES)
                problem, sound_bytes = found.problem or problem, found.sound_bytes
                archive.fileobj = decompressed(packed)  # a failed stream cannot be read again
        for info in infos:
            if info.isdir() or info.offset_data > sound_bytes:
                continue
            refusal = "" if info.isreg() else LINK
            if info.offset_data + info.size > sound_bytes:
                refusal = f"it is {problem} inside its archive"
            allowance.spend(1, info.size)
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
            yield Entry(info.name, info.size, opener, refusal)
        _raise_for(problem)


def _read_to_the_checksum(stream: IO[bytes]) -> None:
    start = stream.tell()
    while stream.read(CHUNK_BYTES):
        limits.check_contents(stream.tell() - start)
