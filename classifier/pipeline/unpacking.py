"""Unpacking an archive to wherever its caller keeps files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

from classifier.pipeline.contents import examine
from classifier.readers import UnreadableFileError, looks_readable
from classifier.readers.archives import Allowance, LimitError, members


@dataclass(frozen=True)
class UnpackedFile:
    name: str  # the archive's, a slash, and its own
    key: str = ""  # where it was kept; empty if it was not
    size_bytes: int = 0
    problem: str = ""  # why it was not kept


@dataclass
class Unpacked:
    files: list[UnpackedFile] = field(default_factory=list)
    problem: str = ""  # of the archive as a whole
    refused_keys: list[str] = field(default_factory=list)  # kept before a limit was met


def unpack(
    name: str,
    stream: IO[bytes],
    allowance: Allowance,
    keep: Callable[[str, IO[bytes]], str],
    only_frames: bool = True,
) -> Unpacked:
    """Hand each file's name and bytes to `keep`, which stores them and returns their key.

    A fault in the archive becomes a `problem`, and is not raised.
    """
    found = Unpacked()
    try:
        for member in members(name, stream, allowance):
            if member.stream is None:
                found.files.append(UnpackedFile(member.name, problem=member.problem))
            elif only_frames and not looks_readable(member.stream):
                problem = examine(member.name, member.stream).problem
                found.files.append(UnpackedFile(member.name, problem=problem))
            else:
                member.stream.seek(0)
                key = keep(member.name, member.stream)
                found.files.append(UnpackedFile(member.name, key, member.stream.seek(0, 2)))
    except LimitError as error:
        return Unpacked(problem=str(error), refused_keys=[f.key for f in found.files if f.key])
    except UnreadableFileError as error:
        found.problem = str(error)
    return found
