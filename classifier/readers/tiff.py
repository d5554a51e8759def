"""TIFF, of any depth, byte order and compression. Each full-size page is a frame."""

from collections.abc import Iterator
from itertools import islice
from typing import IO

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from classifier.arrays import Array
from classifier.readers.exif import time_in_tags
from classifier.readers.frame import RawFrame, without_alpha
from classifier.readers.limits import UnreadableFileError, check_size

NAME = "TIFF"
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def decode(stream: IO[bytes], first: int) -> Iterator[RawFrame]:
    with tifffile.TiffFile(stream, name="frame.tif") as tiff:
        pages = (page.aspage() for page in tiff.pages)
        for page in islice((page for page in pages if not page.is_reduced), first, None):
            check_size(page.imagelength, page.imagewidth)
            check_size(max(page.imagelength, page.tilelength), max(page.imagewidth, page.tilewidth))
            # A cut-off compressed strip may decode without complaint, into zeros.
            if max(np.add(page.dataoffsets, page.databytecounts)) > tiff.filehandle.size:
                raise EOFError
            yield RawFrame(_brightness(page), time_in_tags(page.tags.valueof("ExifTag", {})))


def _brightness(page: tifffile.TiffPage) -> Array:
    if page.axes not in ("YX", "YXS", "SYX") or page.samplesperpixel > 4:
        raise UnreadableFileError("this TIFF holds a cube, not a grey or colour picture")
    pixels = page.asarray(maxworkers=1)
    pixels = without_alpha(np.moveaxis(pixels, 0, -1) if page.axes == "SYX" else pixels)
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return np.asarray(page.colormap.T[pixels])
    if page.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind == "u":
        return np.asarray(2**page.bitspersample - 1 - pixels)
    return pixels
