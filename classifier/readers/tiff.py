"""TIFF, of any depth, byte order and compression. Each full-size page is a frame."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from classifier.arrays import Array
from classifier.readers.frame import RawFrame, UnreadableFileError, check_size, without_alpha

NAME = "TIFF"
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def decode(stream: IO[bytes]) -> Iterator[RawFrame]:
    with tifffile.TiffFile(stream, name="frame.tif") as tiff:
        for page in (page.aspage() for page in tiff.pages):
            if not page.is_reduced:
                check_size(page.imagelength, page.imagewidth)
                # A cut-off compressed strip may decode without complaint, into zeros.
                if max(np.add(page.dataoffsets, page.databytecounts)) > tiff.filehandle.size:
                    raise EOFError
                yield RawFrame(_brightness(page))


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
