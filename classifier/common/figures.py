"""Figures for print."""

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CONTENT_TYPES = {"png": "image/png", "pdf": "application/pdf"}
# The same as in site.css.
COLOURS = {
    "event": "#e69f00",
    "arc": "#009e73",
    "diffuse": "#56b4e9",
    "discrete": "#cc79a7",
    "empty": "#28518f",
    "no-aurora": "#28518f",
    "cloudy": "#7b8088",
    "cloud": "#7b8088",
    "moon": "#f0e442",
    "usable": "#dfe7f2",
    "twilight": "#d55e00",
    "corrupt": "#6b1f3a",
}
# Station names are text, not mathematics. Journals want TrueType fonts.
STYLE: Any = {"text.parse_math": False, "font.size": 8, "pdf.fonttype": 42, "legend.frameon": False}

_lock = threading.Lock()  # matplotlib's settings and fonts are shared


def render(draw: Callable[["Figure"], None], extension: str) -> bytes:
    """A page's width, at 300 dots an inch."""
    import matplotlib  # slow to import
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with _lock, matplotlib.rc_context(STYLE):
        figure = Figure((7.2, 6.4), layout="constrained")
        draw(figure)
        figure.savefig(buffer, format=extension, dpi=300)
    return buffer.getvalue()
