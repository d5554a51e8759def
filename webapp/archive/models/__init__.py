from webapp.archive.models.cameras import Camera, Station
from webapp.archive.models.frames import Frame, Label, ParkedPin, Prediction, Reel, SourceFile
from webapp.archive.models.nights import Night
from webapp.archive.models.results import Event, Highlight, Movie, NightSummary, NightTally
from webapp.archive.models.setups import Setup

__all__ = [
    "Camera",
    "Event",
    "Frame",
    "Highlight",
    "Label",
    "Movie",
    "Night",
    "NightSummary",
    "NightTally",
    "ParkedPin",
    "Prediction",
    "Reel",
    "Setup",
    "SourceFile",
    "Station",
]
