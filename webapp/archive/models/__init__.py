from webapp.archive.models.cameras import Camera, Station
from webapp.archive.models.frames import Frame, KeogramPiece, Prediction, SourceFile
from webapp.archive.models.nights import Event, Night, NightSummary

__all__ = [
    "Camera",
    "Event",
    "Frame",
    "KeogramPiece",
    "Night",
    "NightSummary",
    "Prediction",
    "SourceFile",
    "Station",
]
