"""The limits on how much is read, and the errors that readers raise.

Where a header states a size, a file that is over a limit is refused before it is decoded.
"""

import errno

MAX_FRAME_PIXELS = 100_000_000
MIN_FRAME_SIDE_PX = 48
MAX_FILE_BYTES = 8 << 30
MAX_FILE_FRAMES = 100_000
MAX_UNPACKED_BYTES = 64 << 30
MAX_FILES = 100_000
MAX_ARCHIVE_LEVELS = 2

FILE_TOO_LARGE = "it is over the limit of 8 GiB a file"
TOO_MUCH_UNPACKED = "it is over the limit of 64 GiB unpacked"
TOO_MANY_FILES = "it is over the limit of 100,000 files an upload"
CUT_OFF, DAMAGED = "cut off", "damaged"


class UnreadableFileError(ValueError):
    """A file cannot be read. The message is shown to the file's owner, after the file's name."""


class DamagedError(ValueError):
    """A reader has found that its file is damaged, rather than cut off (EOFError)."""


def problem_of(error: BaseException) -> str:
    """Say what a reader's or a codec's error shows about the file."""
    if isinstance(error, EOFError):
        return CUT_OFF
    return DAMAGED if isinstance(error, DamagedError) else f"{DAMAGED} or {CUT_OFF}"


def is_machine_fault(error: BaseException) -> bool:
    """Return whether the machine is at fault, as with a full disk, and not the file being read."""
    codes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE)
    return isinstance(error, OSError) and error.errno in codes


def check_size(height_px: int, width_px: int) -> None:
    size = f"{width_px} x {height_px} pixels"
    if height_px * width_px > MAX_FRAME_PIXELS:
        raise UnreadableFileError(f"{size} is over the limit of 100 megapixels a frame")
    if min(height_px, width_px) < MIN_FRAME_SIDE_PX:
        raise UnreadableFileError(f"{size} is too small to classify; bring the full-size frames")


def check_contents(size_bytes: int, frames: int = 1) -> None:
    """Refuse a file that has too many frames, or too many bytes once it is decompressed."""
    if size_bytes > MAX_FILE_BYTES:
        raise UnreadableFileError(FILE_TOO_LARGE)
    if frames > MAX_FILE_FRAMES:
        raise UnreadableFileError("it is over the limit of 100,000 frames a file")
