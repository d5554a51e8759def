"""The colours, style and size that all figures for print share."""

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from classifier.tasks import CLOUD_COLOUR, MOON_COLOUR
from classifier.tasks.registry import TASKS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CONTENT_TYPES = {"png": "image/png", "pdf": "application/pdf"}
# Each class and sky state has one colour, in figures and on the site, which serves these as a
# style sheet. Most are from Okabe and Ito's set, which colour-blind readers can tell apart.
COLOURS = {
    **{name: colour for task in TASKS.values() for name, colour in task.class_colours.items()},
    "usable": "#dfe7f2",
    "twilight": "#d55e00",
    "moon": MOON_COLOUR,
    "cloud": CLOUD_COLOUR,
    "corrupt": "#6b1f3a",
    # These two mark clear sky that adds nothing to the usable hours.
    "too short": "#a8906c",
    "sample": "#a597e0",
}
# A dollar sign in a station's name must not start a formula. Journals ask for TrueType fonts.
STYLE: Any = {"text.parse_math": False, "font.size": 8, "pdf.fonttype": 42, "legend.frameon": False}

_lock = threading.RLock()  # all threads share matplotlib's settings and fonts


def new_figure(draw: Callable[["Figure"], None]) -> "Figure":
    """Draw a figure as wide as a journal's page, and return it."""
    import matplotlib  # slow to import
    from matplotlib.figure import Figure

    with _lock, matplotlib.rc_context(STYLE):
        figure = Figure((7.2, 6.4), layout="constrained")
        draw(figure)
    return figure


def render(draw: Callable[["Figure"], None], extension: str, dpi: int = 300) -> bytes:
    """Draw a figure, and return it as a file of that type."""
    import matplotlib

    buffer = io.BytesIO()
    with _lock, matplotlib.rc_context(STYLE):
        new_figure(draw).savefig(buffer, format=extension, dpi=dpi)
    return buffer.getvalue()
