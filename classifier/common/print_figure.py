"""A matplotlib figure that keeps its style wherever it is saved or shown."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# A dollar sign in a station's name must not start a formula. Journals ask for TrueType fonts.
STYLE: Any = {"text.parse_math": False, "font.size": 8, "pdf.fonttype": 42, "legend.frameon": False}
NOTEBOOK_DPI = 100

_lock = threading.RLock()  # all threads share matplotlib's settings and fonts


@contextmanager
def styled() -> Iterator[None]:
    """Apply the style, which matplotlib reads both when it draws and when it saves."""
    with _lock, matplotlib.rc_context(STYLE):
        yield


class PrintFigure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **options)

    def to_bytes(self, extension: str, dpi: int) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format=extension, dpi=dpi)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure as a picture only after pyplot has been used."""
        return self.to_bytes("png", NOTEBOOK_DPI)
