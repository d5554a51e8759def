"""Zip and tar. Members are handed over as streams: no name ever becomes a path here."""

import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

from classifier.readers import compression, limits
from classifier.readers.compression import decompressed, first_bytes, spooled
from classifier.readers.limits import UnreadableFileError
from classifier.readers.names import STRAY

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
DAMAGE: tuple[type[Exception], ...] = (
    tarfile.TarError,
    zipfile.BadZipFile,
    ValueError,
    NotImplementedError,
    *compression.DAMAGE,
)
LINK = "a link or special file, which is not followed"
MAX_TAR_HEADER_BYTES = 1 << 20


class LimitError(UnreadableFileError):
    """Stops a whole archive, however deep in it the limit is met."""


@dataclass
class Allowance:
    """What one upload may still unpack."""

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
    name: str  # the archive's, a slash, and its own
    stream: IO[bytes] | None = None  # good until the next member is asked for
    problem: str = ""  # why there is no stream


@dataclass(frozen=True)
class _Entry:
    name: str
    size_bytes: int
    open: Callable[[], IO[bytes]]
    problem: str


def is_archive(name: str, stream: IO[bytes]) -> bool:
    """Not a spreadsheet or other document, though it is a zip."""
    try:
        start = first_bytes(decompressed(stream))
        if not start.startswith(ZIP_SIGNATURES):
            tarfile.TarInfo.frombuf(start, "utf-8", "replace")
    except DAMAGE:
        return False
    finally:
        stream.seek(0)
    return not STRAY.search(name)


def members(name: str, stream: IO[bytes], allowance: Allowance, level: int = 1) -> Iterator[Member]:
    """Its files, and those of archives in it. A cut-off one gives its whole files, then raises."""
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
                    yield from members(path, contents, allowance, level + 1)
                else:
                    yield Member(path, contents)
        except LimitError:
            raise
        except UnreadableFileError as error:
            yield Member(path, problem=str(error))
    if not count:
        raise UnreadableFileError("there are no files in this archive")


def plain_parts(name: str) -> list[str]:
    """Its folders and its own name, less any part that could lead elsewhere."""
    parts = name.replace("\\", "/").replace("\0", "").split("/")
    return [part for part in parts if part not in ("", ".", "..")]


def _contents(entry: _Entry, stack: ExitStack) -> IO[bytes]:
    if entry.problem:
        raise UnreadableFileError(entry.problem)
    limits.check_contents(entry.size_bytes)
    try:
        with entry.open() as packed:
            return stack.enter_context(spooled(packed))
    except DAMAGE as error:
        if limits.is_machine_fault(error):
            raise
        raise UnreadableFileError("it is damaged or cut off inside its archive") from error


def _entries(packed: IO[bytes], allowance: Allowance) -> Iterator[_Entry]:
    try:
        stream = decompressed(packed)
        if not first_bytes(stream).startswith(ZIP_SIGNATURES):
            yield from _tar_entries(stream, allowance)
        elif stream is packed:
            yield from _zip_entries(stream, allowance)
        else:
            with spooled(stream) as copy:
                yield from _zip_entries(copy, allowance)
    except DAMAGE as error:
        if isinstance(error, UnreadableFileError) or limits.is_machine_fault(error):
            raise
        raise UnreadableFileError("the archive is damaged or cut off") from error


def _zip_entries(stream: IO[bytes], allowance: Allowance) -> Iterator[_Entry]:
    with zipfile.ZipFile(stream) as archive:
        files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        # zipfile reads no more than these declared sizes.
        allowance.spend(len(files), sum(info.file_size for info in files))
        for info in sorted(files, key=lambda info: info.filename):
            opener = partial(archive.open, info)
            yield _Entry(info.filename, info.file_size, opener, _zip_problem(info))


def _zip_problem(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & 1:
        return "it is locked with a password"
    # zipfile expands the other methods without bound.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "this zip does not use Deflate, the usual method; upload its folder instead"
    return LINK if stat.S_ISLNK(info.external_attr >> 16) else ""


class _StrictHeader(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictHeader":
        try:
            header = super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            # tarfile takes a cut-off or garbled header for the archive's end.
            if buf != bytes(tarfile.BLOCKSIZE):
                raise EOFError from error
            raise
        # Long names and the like are read into memory whole.
        if not header.isreg() and header.size > MAX_TAR_HEADER_BYTES:
            raise EOFError
        return header


def _tar_entries(stream: IO[bytes], allowance: Allowance) -> Iterator[_Entry]:
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_StrictHeader) as archive:
        # Headers first, so that an archive over a limit is refused before anything is stored.
        infos, damage = [], None
        try:
            for info in archive:
                allowance.spend(1, info.size)
                if info.size > limits.MAX_FILE_BYTES:
                    raise LimitError("it holds a file that is over the limit of 8 GiB a file")
                infos.append(info)
        except DAMAGE as error:
            if isinstance(error, LimitError):
                raise
            damage = error
        for info in (info for info in infos if not info.isdir()):
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
            yield _Entry(info.name, info.size, opener, "" if info.isreg() else LINK)
        if damage:
            raise damage
